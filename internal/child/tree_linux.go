package child

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

func groupLeader() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// strayGroups returns the groups that the leader's descendants have made for themselves.
func strayGroups(leader int) (groups []int) {
	type process struct{ pid, group int }
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if parent, group, ok := parseStat(stat); ok {
			children[parent] = append(children[parent], process{pid, group})
		}
	}
	for queue := []int{leader}; len(queue) > 0; queue = queue[1:] {
		for _, p := range children[queue[0]] {
			queue = append(queue, p.pid)
			// A group that it merely joined is someone else's.
			if p.group == p.pid {
				groups = append(groups, p.group)
			}
		}
		delete(children, queue[0])
	}
	return groups
}

// parseStat reads "pid (name) state parent group ...", in which the name may hold anything.
func parseStat(stat []byte) (parent, group int, ok bool) {
	var state string
	_, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group)
	return parent, group, err == nil
}
