package clock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// chain makes resources with one ttl, of which each refers to the one before.
func chain(t *testing.T, names ...string) *st.World {
	w := st.Staged(t, config.Environment{})
	for i, name := range names {
		request := st.VM(name, "", st.Sized("t3.micro"))
		request.TTL = "3d"
		if i > 0 {
			request.References = st.Following(name, names[i-1]).References
		}
		w.Once(request, resource.RunSucceeded)
	}
	return w
}

func expireIn(w *st.World, name string, d time.Duration) {
	w.Edit(name, func(res *resource.Resource) {
		res.ExpiresAt, res.Expiry = new(time.Now().Add(d)), resource.ExpiryWarned
	})
}

// settle lets time pass until nothing more happens, and names what was destroyed.
func settle(w *st.World) (gone []string) {
	for {
		require.NoError(w.T, w.Clock.Tick(w.T.Context()))
		run := w.Work(st.Completes)
		if run == nil {
			return gone
		}
		gone = append(gone, run.ResourceName)
	}
}

func TestResourcesWithOneLifetimeAllGo(t *testing.T) {
	w := chain(t, "network", "database", "app")
	expireIn(w, "network", -2*time.Minute)
	expireIn(w, "database", -time.Minute)
	expireIn(w, "app", 3*time.Hour)
	require.Empty(t, settle(w))
	require.Empty(t, w.Told(), "nothing is put off")

	expireIn(w, "app", 0)
	require.Equal(t, []string{"app", "database", "network"}, settle(w))
	require.Empty(t, w.Cloud)
}

func TestAUserThatStaysKeepsItsSources(t *testing.T) {
	for name, stay := range map[string]func(*resource.Resource){
		"no expiry":   func(res *resource.Resource) { res.ExpireAt(nil) },
		"protected":   func(res *resource.Resource) { res.Protected = true },
		"extended":    func(res *resource.Resource) { res.ExpiresAt = new(time.Now().Add(48 * time.Hour)) },
		"another ttl": func(res *resource.Resource) { res.TTL, res.ExpiresAt = "2h", new(time.Now().Add(2*time.Hour)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := chain(t, "network", "database", "app")
			expireIn(w, "network", -2*time.Minute)
			expireIn(w, "database", -time.Minute)
			expireIn(w, "app", time.Minute)
			w.Edit("app", stay)
			require.Empty(t, append(settle(w), settle(w)...))
			for _, source := range []string{"network", "database"} {
				require.WithinDuration(t, time.Now().Add(24*time.Hour), *w.Get(source).ExpiresAt, time.Minute, source)
			}
			require.Len(t, w.Told(), 2)
			require.Contains(t, w.Told()[0].Description, "database is in use by app")
		})
	}
}

func TestAnExpiryWaitsNoLongerThanAReprieve(t *testing.T) {
	w := chain(t, "network", "app")
	_, err := w.Try(st.DevA, resource.Request{Action: resource.Destroy, Name: "app"})
	require.NoError(t, err)
	expireIn(w, "network", -time.Hour)
	require.NoError(t, w.Clock.Tick(t.Context()))
	require.Empty(t, w.Told())

	expireIn(w, "network", -25*time.Hour)
	require.NoError(t, w.Clock.Tick(t.Context()))
	require.Equal(t, "network has expired but was kept", w.Told()[0].Title)
}
