// Package boundedtest helps to test that input cannot make a parser take much.
package boundedtest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// maxAllocated counts garbage too, so it is well above the memory that is in use at any time.
const maxAllocated = 400 << 20

// Cheap fails a test if read allocates much. Unlike time, that does not depend on the machine. The test must not be
// parallel.
func Cheap(t *testing.T, read func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxAllocated {
		t.Errorf("it allocated %d MiB", allocated>>20)
	}
}

// Aliases returns a YAML list on one line, each of whose items repeats the one before ten times.
func Aliases(levels int) string {
	items := []string{"&a0 [x]"}
	for level := range levels {
		items = append(items, fmt.Sprintf("&a%d [%s]", level+1, strings.Repeat(fmt.Sprintf("*a%d, ", level), 10)))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
