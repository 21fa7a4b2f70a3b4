package api

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

var ann, bob, plugin = resource.Caller{User: "ann"}, resource.Caller{User: "bob"}, resource.Caller{Via: "catalog"}

func TestEachCallerHasItsOwnRate(t *testing.T) {
	l := newLimiter(2)
	for caller, burst := range map[*resource.Caller]int{&ann: 10, &bob: 10, &plugin: 100} {
		require.NoError(t, l.admit(*caller))
		key, _ := allowance(*caller)
		require.Equal(t, burst, l.buckets[key].Burst())
		l.buckets[key].SetBurst(0)
		require.Equal(t, resource.CodeRateLimited, resource.CodeOf(l.admit(*caller)))
	}
}

func TestStreamsAreBoundedForEachCallerAndForAll(t *testing.T) {
	l := newLimiter(1)
	var releases []func()
	fill := func(caller resource.Caller) (opened int) {
		for ; ; opened++ {
			release, err := l.openStream(caller)
			if err != nil {
				require.Equal(t, resource.CodeRateLimited, resource.CodeOf(err))
				return opened
			}
			releases = append(releases, release)
		}
	}
	require.Equal(t, maxStreamsPerUser, fill(ann))
	require.Equal(t, maxStreamsPerUser*pluginShare, fill(plugin))
	for i := range maxStreams / maxStreamsPerUser {
		fill(resource.Caller{User: fmt.Sprint(i)})
	}
	require.Len(t, releases, maxStreams)

	releases[0]()
	require.Equal(t, 1, fill(bob))
	for _, release := range releases[1:] {
		release()
	}
	require.Empty(t, l.streams)
}
