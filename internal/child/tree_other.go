//go:build unix && !linux

package child

import "syscall"

func groupLeader() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func strayGroups(int) []int { return nil }
