package provider

import "syscall"

// childAttributes ties the provider's life to the worker's, and keeps a terminal's Ctrl-C from reaching it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
