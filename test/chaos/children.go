package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// findChild returns the Terraform or the provider that descends from a worker and works with a key, or nil. Each phase
// of a run has a key of its own, which is in Terraform's environment. It needs Linux's /proc.
func findChild(worker int, accessKeyID string, provider bool) *os.Process {
	child, env := childWith(worker, "AWS_ACCESS_KEY_ID="+accessKeyID, false)
	if at := slices.IndexFunc(env, func(v string) bool {
		return strings.HasPrefix(v, "RIGGER_WORKSPACE=")
	}); provider && at >= 0 {
		child, _ = childWith(worker, env[at], true)
	}
	return child
}

func childWith(worker int, variable string, provider bool) (*os.Process, []string) {
	if worker == 0 {
		return nil, nil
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
		if variables := strings.Split(string(env), "\x00"); strings.HasPrefix(filepath.Base(program),
			"terraform-provider") == provider && slices.Contains(variables, variable) {
			return child, variables
		}
	}
	return nil, nil
}

func descends(pid, ancestor int) bool {
	for pid > 1 {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ := strings.Cut(rest, "\n")
		pid, _ = strconv.Atoi(parent)
		if pid == ancestor {
			return true
		}
	}
	return false
}
