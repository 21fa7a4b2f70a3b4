package confine

import (
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/rigger/rigger/internal/confine/launcher"
)

// Launcher returns what to start in place of a program, with its arguments and with Rules.Environment. It is this very
// program, even if its file has been replaced since.
func Launcher(string) string { return "/proc/self/exe" }

// Shield closes this process's memory, environment and descriptors to the other processes of its user. That holds
// without Landlock too. The process then leaves no core dump.
func Shield() error {
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

// kernelABI is 0 if Landlock is not built in, is switched off, or is withheld from a container.
var kernelABI = sync.OnceValue(func() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
})

// Processes returns the ids of the group's processes, with those that have ended and await their parent.
func (g Group) Processes() (pids []int) {
	mark := g.mark()
	if mark == 0 {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		var limit unix.Rlimit
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && unix.Prlimit(pid, launcher.MarkLimit, nil, &limit) == nil && limit.Max == mark {
			pids = append(pids, pid)
		}
	}
	return pids
}
