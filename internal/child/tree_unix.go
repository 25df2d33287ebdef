//go:build unix

package child

import (
	"os/exec"
	"sync"
	"syscall"
)

// A tree is a child's process group.
type tree struct {
	leader int
	// strays are the other groups that its descendants were last seen in.
	strays []int
	guard  *exec.Cmd
	killed sync.Once
}

// guardScript kills its own process group when its input ends. Only Gavel holds
// the other end of that pipe, which the kernel closes however Gavel dies.
const guardScript = `trap '' HUP INT TERM; read _; kill -s KILL 0`

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = groupLeader()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{leader: cmd.Process.Pid}

	// As a member, the guard also keeps the group's id from being given to a
	// stranger. A machine with no shell goes without.
	guard := exec.Command("/bin/sh", "-c", guardScript, "gavel-guard")
	guard.Env, guard.Dir = []string{}, "/"
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.leader}
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		t.guard = guard
	}
	return t, nil
}

// survey notes descendants in other groups, while they can still be traced to the child.
func (t *tree) survey() { t.strays = strayGroups(t.leader) }

func (t *tree) terminate() { t.signal(syscall.SIGTERM) }

func (t *tree) kill() {
	t.killed.Do(func() {
		t.signal(syscall.SIGKILL)
		if t.guard != nil {
			_ = t.guard.Wait()
		}
	})
}

func (t *tree) signal(sig syscall.Signal) {
	_ = syscall.Kill(-t.leader, sig)
	for _, group := range t.strays {
		_ = syscall.Kill(-group, sig)
	}
}
