//go:build !linux

package provider

import "syscall"

// childAttributes keeps a terminal's Ctrl-C from reaching the provider. Only Linux can tie its life to the worker's.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
