package confine

import (
	"crypto/sha256"
	"encoding/binary"
	"syscall"
)

// Group names the programs that were started under it, with all that they started, wherever those have moved. The name
// must be unique on the machine. The empty one has no processes, and neither has any other except on Linux.
type Group string

// mark is far from any limit that a person would set, and from none at all.
func (g Group) mark() uint64 {
	if g == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(g))
	return binary.BigEndian.Uint64(sum[:])>>2 | 1<<62
}

// maxPasses keeps a group that forks without end from holding up its killer.
const maxPasses = 100

// Kill ends every process of the group. It looks again until it finds no new one, since one may fork meanwhile.
func (g Group) Kill() {
	killed := map[int]bool{}
	for range maxPasses {
		before := len(killed)
		for _, pid := range g.Processes() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			killed[pid] = true
		}
		if len(killed) == before {
			return
		}
	}
}
