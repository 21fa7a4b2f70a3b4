package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// findChild returns the Terraform or the provider that descends from a worker and signs its calls with a key, or nil.
// Each phase of a run has a key of its own. It needs Linux's /proc.
func findChild(worker int, accessKeyID string, provider bool) *os.Process {
	if worker == 0 {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !descends(pid, worker) {
			continue
		}
		// The handle is taken before the checks, so that it cannot stand for a later process with the same id.
		child, err := os.FindProcess(pid)
		if err != nil {
			continue
		}
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if strings.HasPrefix(filepath.Base(program), "terraform-provider") == provider &&
			slices.Contains(strings.Split(string(env), "\x00"), "AWS_ACCESS_KEY_ID="+accessKeyID) {
			return child
		}
	}
	return nil
}

func descends(pid, ancestor int) bool {
	for pid > 1 {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ := strings.Cut(rest, "\n")
		if pid, _ = strconv.Atoi(parent); pid == ancestor {
			return true
		}
	}
	return false
}
