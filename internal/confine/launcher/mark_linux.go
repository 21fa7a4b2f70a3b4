package launcher

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MarkLimit holds a process's mark. Linux no longer enforces this limit, but hands it on through every fork and exec.
const MarkLimit = unix.RLIMIT_LOCKS

// mark gives this process and all that descend from it a number, which none of them can change.
func mark(number uint64) error {
	if number == 0 {
		return nil
	}
	if err := unix.Setrlimit(MarkLimit, &unix.Rlimit{Cur: number, Max: number}); err != nil {
		return fmt.Errorf("the limit on file locks (ulimit -x) must be unlimited: %w", err)
	}
	arch := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if arch == 0 {
		return nil
	}
	filter := keepMark(arch)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program)))
	// A kernel without seccomp says EINVAL. There the mark holds only a process that does not try to shed it.
	if errno != 0 && !errors.Is(errno, unix.EINVAL) {
		return errno
	}
	return nil
}

// keepMark is a seccomp filter that refuses to set MarkLimit. It also refuses the calls of 32-bit programs, whose
// numbers differ.
func keepMark(arch uint32) []unix.SockFilter {
	// The offsets in struct seccomp_data, and the first call of the x32 interface.
	const call, architecture, arg0, arg1, arg2, upperHalf, x32 = 0, 4, 16, 24, 32, 4, 1 << 30
	// The places of the steps that are jumped to.
	const prlimit, allow, refuse = 7, 14, 15
	var filter []unix.SockFilter
	add := func(code uint16, value uint32) { filter = append(filter, unix.SockFilter{Code: code, K: value}) }
	load := func(offset uint32) { add(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, offset) }
	// jump takes places, of which 0 is the next step.
	jump := func(test uint16, value uint32, yes, no int) {
		skip := func(to int) uint8 { return uint8(max(0, to-len(filter)-1)) }
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: skip(yes), Jf: skip(no)})
	}
	load(architecture)
	jump(unix.BPF_JEQ, arch, 0, refuse)
	load(call)
	jump(unix.BPF_JGE, x32, refuse, 0)
	jump(unix.BPF_JEQ, unix.SYS_SETRLIMIT, 0, prlimit)
	load(arg0)
	jump(unix.BPF_JEQ, MarkLimit, refuse, allow)

	jump(unix.BPF_JEQ, unix.SYS_PRLIMIT64, 0, allow)
	load(arg1)
	jump(unix.BPF_JEQ, MarkLimit, 0, allow)
	// Without a new value, the call only reads.
	load(arg2)
	jump(unix.BPF_JEQ, 0, 0, refuse)
	load(arg2 + upperHalf)
	jump(unix.BPF_JEQ, 0, allow, refuse)

	add(unix.BPF_RET, unix.SECCOMP_RET_ALLOW)
	add(unix.BPF_RET, unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))
	return filter
}
