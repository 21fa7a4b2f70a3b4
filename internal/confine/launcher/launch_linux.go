package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// cannotRun is the status with which a shell, too, says that it could not run a program.
const cannotRun = 126

// The launcher acts here and not in main, so that it does not wait for larger packages to initialize, and so that
// every program which imports this package is its own launcher.
func init() {
	encoded, ordered := os.LookupEnv(Variable)
	if ordered {
		fmt.Fprintln(os.Stderr, "Error:", launch(encoded))
		os.Exit(cannotRun)
	}
}

// launch returns only if it fails. The program never runs with less confinement than was ordered.
func launch(encoded string) error {
	// Each restriction is the thread's own, and exec keeps only the thread that calls it.
	runtime.LockOSThread()
	var o Order
	if err := json.Unmarshal([]byte(encoded), &o); err != nil {
		return fmt.Errorf("reading %s: %w", Variable, err)
	}
	if err := os.Unsetenv(Variable); err != nil {
		return err
	}
	if err := dropDescriptors(); err != nil {
		return fmt.Errorf("closing inherited descriptors: %w", err)
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	if err := mark(o.Mark); err != nil {
		return fmt.Errorf("marking the process: %w", err)
	}
	if err := restrict(o); err != nil {
		return fmt.Errorf("confining %s: %w", o.Program, err)
	}
	err := unix.Exec(o.Program, append([]string{o.Program}, os.Args[1:]...), os.Environ())
	return fmt.Errorf("running %s: %w", o.Program, err)
}

// dropDescriptors keeps from the program whatever the parent was itself handed open.
func dropDescriptors() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// dropPrivileges gives up every capability. No exec brings one back, not even root's.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
