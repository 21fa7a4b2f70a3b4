package terraform

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkCreate reports the CPU time of this process, Terraform and the provider for one instance, with a warm
// provider cache. moto is still running at the end, so its time does not count.
func BenchmarkCreate(b *testing.B) {
	for _, path := range []string{"fast", "plain"} {
		b.Run(path, func(b *testing.B) {
			warm := newFixture(b, "instance")
			w := warm.open()
			warm.plan(w, PlanOptions{})
			require.NoError(b, w.Close())

			start := cpuTime(b)
			for b.Loop() {
				f := newFixture(b, "instance")
				f.settings.DisableFastPath = path == "plain"
				f.converge(PlanOptions{})
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func cpuTime(b *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
