package worker

import (
	"os"
	"strconv"
	"strings"

	"github.com/rigger/rigger/internal/config"
)

const (
	// Memory to allow for one run, and for the worker itself with the provider's shared pages.
	memoryPerRun  = 300 << 20
	memoryReserve = 512 << 20

	maxDerivedConcurrency = 64
	// fallbackConcurrency holds where the system does not say how much memory it has.
	fallbackConcurrency = 4
)

// concurrency returns how many runs one process may have at once.
func concurrency(settings config.Worker) int {
	if settings.Concurrency > 0 {
		return settings.Concurrency
	}
	available := readNumber("/proc/meminfo", "MemAvailable:") << 10
	if limit := readNumber("/sys/fs/cgroup/memory.max", ""); limit > 0 {
		available = min(available, limit)
	}
	if available == 0 {
		return fallbackConcurrency
	}
	return min(max((available-memoryReserve)/memoryPerRun, 1), maxDerivedConcurrency)
}

// readNumber returns the number that follows label in a file, or 0.
func readNumber(path, label string) int {
	text, _ := os.ReadFile(path) //nolint:gosec // The paths are the kernel's.
	_, rest, _ := strings.Cut(string(text), label)
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	n, _ := strconv.Atoi(word)
	return n
}
