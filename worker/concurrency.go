package worker

import (
	"io/fs"
	"os"
	"path"
	"slices"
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
	return runsThatFit(os.DirFS("/"))
}

func runsThatFit(system fs.FS) int {
	limits := []int{readNumber(system, "proc/meminfo", "MemAvailable:") << 10}
	for _, group := range memoryGroups(system) {
		limits = append(limits, readNumber(system, group+"/memory.max", ""), readNumber(system, group+"/memory.limit_in_bytes", ""))
	}
	if limits = slices.DeleteFunc(limits, func(bytes int) bool { return bytes <= 0 }); len(limits) == 0 {
		return fallbackConcurrency
	}
	return min(max((slices.Min(limits)-memoryReserve)/memoryPerRun, 1), maxDerivedConcurrency)
}

// memoryGroups returns the cgroup folders, of either version, whose limits may bind this process: its own group's and
// each one above. A container often has its own group mounted as the top one, and then the others do not exist.
func memoryGroups(system fs.FS) []string {
	const v1, v2 = "sys/fs/cgroup/memory", "sys/fs/cgroup"
	folders := []string{v1, v2}
	memberships, _ := fs.ReadFile(system, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, membership, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(membership, ":")
		top := v2
		if slices.Contains(strings.Split(controllers, ","), "memory") {
			top = v1
		} else if controllers != "" {
			continue
		}
		for group = path.Join("/", group); group != "/"; group = path.Dir(group) {
			folders = append(folders, top+group)
		}
	}
	return folders
}

// readNumber returns the number that follows label in a file, or 0.
func readNumber(system fs.FS, file, label string) int {
	text, _ := fs.ReadFile(system, file)
	_, rest, _ := strings.Cut(string(text), label)
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	n, _ := strconv.Atoi(word)
	return n
}
