package confine

import (
	"strings"

	"github.com/rigger/rigger/internal/confine/launcher"
)

// Level is how far programs are confined.
type Level string

// The levels. Partial keeps a program from others' files and memory, and lacks something else.
const (
	Full    Level = "full"
	Partial Level = "partial"
	None    Level = "none"
)

// Extent is how far this machine confines programs.
type Extent struct {
	Level Level
	// ABI is the kernel's version of Landlock, or 0 if it has none.
	ABI int
	// Gaps has what a program can still do, each as the end of "A run can".
	Gaps []string
}

// Status says how far programs are confined on this machine.
func Status() Extent { return extentOf(kernelABI()) }

func extentOf(abi int) Extent {
	if abi < launcher.ABIFiles {
		return Extent{Level: None, Gaps: []string{"read and change whatever the worker can"}}
	}
	if abi >= launcher.ABISockets {
		return Extent{Level: Full, ABI: abi}
	}
	extent := Extent{Level: Partial, ABI: abi, Gaps: []string{"connect to any unix socket whose path it learns"}}
	if abi < launcher.ABIScopes {
		extent.Gaps = append(extent.Gaps, "signal the worker and other runs")
	}
	if abi < launcher.ABITruncate {
		extent.Gaps = append(extent.Gaps, "empty the worker's files")
	}
	return extent
}

// String is a sentence for an operator.
func (e Extent) String() string {
	gaps := strings.Join(e.Gaps, ", and ")
	switch e.Level {
	case Full:
		return "Runs are confined to their own folders."
	case Partial:
		return "Runs are confined to their own folders, but this kernel's Landlock is old. A run can " + gaps + "."
	default:
		return "Runs are not confined, since this machine has no Landlock. A run can " + gaps + "."
	}
}
