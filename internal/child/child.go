// Package child starts the processes that Gavel runs, and sees that they end.
//
// A child's descendants end with it: when it exits, when it is stopped, and when
// Gavel is killed. On Windows a job object holds them. On Unix a process group
// does, which a process can leave, as daemons do. Linux finds such a process if
// it is still a descendant when [Process.Stop] is called; otherwise it lives on.
package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// grace is how long processes have to exit once they are asked to.
const grace = 2 * time.Second

// A Process is a running child. Its owner must call [Process.Stop].
type Process struct {
	Stdin io.WriteCloser
	// Stdout ends soon after the child does, whoever else holds the pipe.
	Stdout io.Reader

	stdout, stderr *output
	tail           *tail
	stopping       chan struct{}
	stop           sync.Once
	done           chan struct{}
	err            error
}

// Start starts a child.
func Start(spec Spec) (*Process, error) {
	path, err := spec.Find()
	if err != nil {
		return nil, err
	}
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeAll(inR, outW, errW)

	p := &Process{
		Stdin: inW, stdout: newOutput(outR), stderr: newOutput(errR), tail: &tail{env: spec.Env},
		stopping: make(chan struct{}), done: make(chan struct{}),
	}
	p.Stdout = p.stdout
	if err = errors.Join(inErr, outErr, errErr); err == nil {
		cmd := &exec.Cmd{Path: path, Args: spec.Argv, Dir: spec.Dir, Env: spec.environ(), Stdin: inR, Stdout: outW, Stderr: errW}
		started := make(chan error)
		go p.run(cmd, started)
		err = <-started
	}
	if err != nil {
		closeAll(inW, outR, errR)
		return nil, fmt.Errorf("starting %s: %w", spec.Argv[0], err)
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func (p *Process) run(cmd *exec.Cmd, started chan<- error) {
	// Linux kills the child when the thread that started it ends, so keep the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	tree, err := startTree(cmd)
	started <- err
	if err != nil {
		return
	}

	exited, quiet := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		p.err = cmd.Wait()
	}()
	go func() {
		defer close(quiet)
		_, _ = io.Copy(p.tail, p.stderr)
	}()
	select {
	case <-exited:
	case <-p.stopping:
		tree.survey()
	}

	p.Stdin.Close()
	tree.terminate()
	kill := time.AfterFunc(grace, tree.kill)
	<-exited
	// Descendants inherit stderr, so its end is the sign that they have gone too.
	p.stdout.finish()
	p.stderr.finish()
	<-quiet
	kill.Stop()
	tree.kill()
	close(p.done)
}

// Done is closed once the child has exited and its descendants have been ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for [Process.Done], and returns an [*exec.ExitError] unless the
// child exited with status 0.
func (p *Process) Err() error {
	<-p.done
	return p.err
}

// Stderr returns the last 2 KiB that the child wrote there, with the values of
// [Spec.Env] replaced by their names, since any may be a secret.
func (p *Process) Stderr() string { return p.tail.String() }

// Explain adds [Process.Stderr], if there is any, to an error.
func (p *Process) Explain(err error) error {
	if stderr := p.Stderr(); stderr != "" {
		return fmt.Errorf("%w; stderr: %s", err, stderr)
	}
	return err
}

// Stop closes the child's input, asks it and its descendants to exit, kills them
// after two seconds, and waits. Unread output is lost. It may be called again.
func (p *Process) Stop() {
	p.stop.Do(func() {
		close(p.stopping)
		<-p.done
		closeAll(p.stdout.pipe, p.stderr.pipe)
	})
}
