//go:build !linux

package process

import "syscall"

// Only Linux can do this. Elsewhere the children of a parent that is killed outright keep running.
func dieWithParent(*syscall.SysProcAttr) {}
