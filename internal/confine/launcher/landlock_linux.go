package launcher

import (
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock's rights, by what they serve.
const (
	reading = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_EXECUTE
	filling = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// arranging leaves out the making of devices, which is allowed nowhere.
	arranging = unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
	connecting = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

var (
	// devices may be written by every program.
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	// ownLimits lead a runtime to its share of the machine. Only the child can say where they are.
	ownLimits = []string{"/proc/self/cgroup", "/proc/self/mountinfo"}
)

// governed returns all that a version of Landlock can refuse, but for the network.
func governed(abi int) unix.LandlockRulesetAttr {
	all := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	for since, right := range map[int]uint64{
		ABIRename:   unix.LANDLOCK_ACCESS_FS_REFER,
		ABITruncate: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		ABIDevices:  unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
		ABISockets:  unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if abi >= since {
			all.Handled_access_fs |= right
		}
	}
	if abi >= ABIScopes {
		all.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	return all
}

// restrict holds the calling thread to an order, as far as its version of Landlock can.
func restrict(o Order) error {
	if o.ABI < ABIFiles {
		return nil
	}
	all := governed(o.ABI)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&all)), unsafe.Sizeof(all), 0)
	if errno != 0 {
		return fmt.Errorf("making a ruleset: %w", errno)
	}
	for rights, paths := range map[uint64][]string{
		reading:           slices.Concat(o.Read, ownLimits),
		reading | filling: devices,
		reading | filling | arranging | connecting: o.Write,
	} {
		for _, path := range paths {
			if err := allow(ruleset, path, rights, all.Handled_access_fs); err != nil {
				return fmt.Errorf("allowing %s: %w", path, err)
			}
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allow grants those of some rights that suit a path's kind and that the kernel knows.
func allow(ruleset uintptr, path string, rights, known uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // What cannot be found stays forbidden.
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &^= arranging | unix.LANDLOCK_ACCESS_FS_READ_DIR
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & known, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
