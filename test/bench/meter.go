package main

import (
	"os"
	"path/filepath"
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

// descendants returns the living children of a process, and theirs.
func descendants(pid int) (pids []int) {
	threads, _ := os.ReadDir(filepath.Join("/proc", strconv.Itoa(pid), "task"))
	for _, thread := range threads {
		for field := range strings.FieldsSeq(procFile(pid, filepath.Join("task", thread.Name(), "children"))) {
			child, _ := strconv.Atoi(field)
			pids = append(append(pids, child), descendants(child)...)
		}
	}
	return pids
}

// cpuTime returns the user and system time of processes and of all their descendants, living or ended.
func cpuTime(roots ...int) (total time.Duration) {
	for _, root := range roots {
		for _, pid := range append(descendants(root), root) {
			stat := procFile(pid, "stat")
			// After the program's name come the fields from the third on; the 14th to 17th are the times.
			if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) >= 15 {
				for _, field := range fields[11:15] {
					ticks, _ := strconv.Atoi(field)
					total += time.Duration(ticks) * tick
				}
			}
		}
	}
	return total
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
