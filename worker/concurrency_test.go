package worker

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestConcurrencyKeepsWithinTheCgroup(t *testing.T) {
	const (
		v1        = "4:memory:/kubepods/pod\n3:cpuset:/other\n2:cpu,cpuacct:/kubepods/pod\n0::/\n"
		v2        = "0::/system.slice/rigger.service\n"
		threeGiB  = "3221225472\n"
		unlimited = "9223372036854771712\n"
	)
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		runs   int
	}{
		"no cgroup":           {"", nil, 52},
		"v2 without limits":   {"0::/\n", map[string]string{"memory.max": "max\n"}, 52},
		"v2 container":        {"0::/\n", map[string]string{"memory.max": threeGiB}, 8},
		"v2 service":          {v2, map[string]string{"system.slice/rigger.service/memory.max": threeGiB}, 8},
		"v2 limit above":      {v2, map[string]string{"system.slice/rigger.service/memory.max": "max\n", "system.slice/memory.max": threeGiB}, 8},
		"v1 container":        {v1, map[string]string{"memory/memory.limit_in_bytes": threeGiB}, 8},
		"v1 too small to fit": {v1, map[string]string{"memory/memory.limit_in_bytes": "268435456\n"}, 1},
		"v1 limit above": {v1, map[string]string{
			"memory/kubepods/pod/memory.limit_in_bytes": unlimited, "memory/kubepods/memory.limit_in_bytes": threeGiB,
		}, 8},
		"v1 without limits": {v1, map[string]string{"memory/memory.limit_in_bytes": unlimited}, 52},
	} {
		system := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal:       33554432 kB\nMemAvailable:   16777216 kB\n")},
			"proc/self/cgroup": {Data: []byte(c.groups)},
		}
		for file, text := range c.files {
			system["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		require.Equal(t, c.runs, runsThatFit(system), name)
	}
	require.Equal(t, fallbackConcurrency, runsThatFit(fstest.MapFS{}))
}
