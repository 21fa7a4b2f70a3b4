package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of the times in /proc, on every Linux.
const tick = 10 * time.Millisecond

// self is this process. The sandbox and the baseline's jobs are its descendants.
var self = os.Getpid()

// cost is what a piece of work took.
type cost struct{ wall, cpu time.Duration }

func (c cost) String() string { return span(c.wall) + ", " + span(c.cpu) + " of CPU" }

func medianCost(costs []cost) cost {
	var walls, cpus []time.Duration
	for _, c := range costs {
		walls, cpus = append(walls, c.wall), append(cpus, c.cpu)
	}
	return cost{median(walls), median(cpus)}
}

// procFile returns nothing for a process that has ended, which then counts as zero.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return string(text)
}

// children returns the living children of a process.
func children(pid int) (pids []int) {
	threads, _ := os.ReadDir(filepath.Join("/proc", strconv.Itoa(pid), "task"))
	for _, thread := range threads {
		for field := range strings.FieldsSeq(procFile(pid, filepath.Join("task", thread.Name(), "children"))) {
			child, _ := strconv.Atoi(field)
			pids = append(pids, child)
		}
	}
	return pids
}

func descendants(pid int) (pids []int) {
	for _, child := range children(pid) {
		pids = append(append(pids, child), descendants(child)...)
	}
	return pids
}

// cpuTime returns the user and system time of processes and of all their descendants, living or ended.
func cpuTime(roots ...int) (total time.Duration) {
	for _, root := range roots {
		for _, pid := range append(descendants(root), root) {
			own, reaped := times(pid)
			total += own + reaped
		}
	}
	return total
}

// times returns the CPU of a process, and that of the children whose end it has seen.
func times(pid int) (own, reaped time.Duration) {
	stat := procFile(pid, "stat")
	// After the program's name come the fields from the third on; the 14th to 17th are the times.
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 15 {
		return 0, 0
	}
	var ticks [4]time.Duration
	for i, field := range fields[11:15] {
		n, _ := strconv.Atoi(field)
		ticks[i] = time.Duration(n) * tick
	}
	return ticks[0] + ticks[1], ticks[2] + ticks[3]
}

// profile is CPU time by who used it.
type profile map[string]time.Duration

// profile covers all that this process has started.
func (r *rig) profile() profile {
	api, worker := r.API.PID(), r.Worker.PID()
	own, _ := times(worker)
	used := profile{"API and git": cpuTime(api), "worker": own, "Terraform and providers": cpuTime(worker) - own}
	for _, pid := range children(self) {
		if pid != api && pid != worker {
			used[strings.TrimSpace(procFile(pid, "comm"))] += cpuTime(pid)
		}
	}
	return used
}

// since says what was used after an earlier profile, divided by n, with the greatest first.
func (p profile) since(earlier profile, n int) string {
	share := func(name string) time.Duration { return (p[name] - earlier[name]) / time.Duration(n) }
	var parts []string
	for _, name := range slices.SortedFunc(maps.Keys(p), func(a, b string) int {
		return cmp.Compare(share(b), share(a))
	}) {
		if share(name) >= tick {
			parts = append(parts, name+" "+span(share(name)))
		}
	}
	return strings.Join(parts, ", ")
}

// privateMemory returns the bytes of processes that no file backs. It leaves out the pages of their programs, which
// all runs share and the kernel can drop.
func privateMemory(pids ...int) (total int64) {
	return statusBytes("RssAnon:", pids) + statusBytes("RssShmem:", pids) + statusBytes("VmSwap:", pids)
}

func statusBytes(label string, pids []int) (total int64) {
	for _, pid := range pids {
		_, rest, _ := strings.Cut(procFile(pid, "status"), label)
		number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		kibibytes, _ := strconv.ParseInt(number, 10, 64)
		total += kibibytes << 10
	}
	return total
}
