package terraform

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// processes returns the ids of the processes that work for the directory. terraform-exec does not reveal its child's,
// and a provider that Terraform started outlives a killed Terraform. Without /proc it finds none.
func (d directory) processes() []int {
	module, err := filepath.EvalSymlinks(d.module())
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if cwd, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd")); cwd != module {
			continue
		}
		// The marker spares the shell of an operator who is looking around in the directory.
		env, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ"))
		if slices.Contains(strings.Split(string(env), "\x00"), markerVariable+"="+string(d)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (d directory) killProcesses() {
	for _, pid := range d.processes() {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}
