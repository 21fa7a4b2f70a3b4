package repo

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	database "github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestShortLimitsAreWaitedOut(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.inject(http.MethodPost, "/repos", reply(http.StatusForbidden, "Slow down", "Retry-After", "1"))
	b.inject(http.MethodPost, "/git-receive-pack", reply(http.StatusTooManyRequests, "Slow down", "Retry-After", "1"))
	began := time.Now()
	sha := b.commit(b.ensure(), sized("t3.micro"))
	require.GreaterOrEqual(t, time.Since(began), 2*time.Second)
	require.Equal(t, sha, b.history()[0].SHA)
}

func TestLongLimitsAreHandedToTheCaller(t *testing.T) {
	t.Parallel()
	// The forge's clock is a day behind, which must not matter.
	now := time.Now().Add(-24 * time.Hour).UTC()
	date, later := now.Format(http.TimeFormat), now.Add(10*time.Minute)
	for name, tc := range map[string]struct {
		answer http.HandlerFunc
		wait   time.Duration
	}{
		"seconds":   {reply(http.StatusTooManyRequests, "", "Retry-After", "600"), 10 * time.Minute},
		"date":      {reply(http.StatusForbidden, "", "Date", date, "Retry-After", later.Format(http.TimeFormat)), 10 * time.Minute},
		"reset":     {reply(http.StatusForbidden, "", "Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(later.Unix())), 10 * time.Minute},
		"secondary": {reply(http.StatusForbidden, "You have exceeded a secondary rate limit."), time.Minute},
		"bare 429":  {reply(http.StatusTooManyRequests, ""), time.Minute},
		"absurd":    {reply(http.StatusTooManyRequests, "", "Retry-After", "999999999"), time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.inject(http.MethodPost, "/repos", tc.answer)
			for range 2 {
				_, err := b.Ensure(t.Context(), b.want, "", testID, nil)
				var limited *RateLimitError
				require.ErrorAs(t, err, &limited)
				require.InDelta(t, tc.wait, limited.Wait, float64(20*time.Second))
				require.False(t, resource.IsFinal(err))
			}
			require.Len(t, b.seen(), 1, "the forge is left alone meanwhile")
		})
	}
}

func TestLimitOnAPushKeepsItsType(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.inject(http.MethodPost, "/git-receive-pack", reply(http.StatusTooManyRequests, "", "Retry-After", "600"))
	_, err := b.Commit(t.Context(), b.ensure(), sized("t3.micro"), "Create", testAuthor)
	var limited *RateLimitError
	require.ErrorAs(t, err, &limited)
}

func TestWritesStayUnderGitHubsLimits(t *testing.T) {
	require.Less(t, writeBurst+writesPerHour/60, 80)
	require.Less(t, writeBurst+writesPerHour, 500)

	budget := newBudget(t)
	processes := []*pacer{{budget: budget}, {budget: budget}}
	admitted := func(method, path string) (n int) {
		for ; n < 1000; n++ {
			wait, err := processes[n%2].admit(httptest.NewRequest(method, path, nil))
			require.NoError(t, err)
			if wait > 0 {
				break
			}
		}
		return n
	}
	began := time.Now()
	forStatuses, forCreations := admitted(http.MethodPost, "/repos/a/b/statuses/c"), admitted(http.MethodPost, "/orgs/a/repos")
	earned := float64(time.Since(began)/writeCost) + 1
	require.InDelta(t, writeBurst-statusReserve, forStatuses, earned)
	require.InDelta(t, statusReserve, forCreations, earned, "statuses leave room for creations")
	require.Equal(t, 1000, admitted(http.MethodGet, "/repos/a/b"))
	require.Equal(t, 1000, admitted(http.MethodPost, "/a/b.git/git-receive-pack"))
}

func TestALimitThatOneProcessMeetsPausesTheWritesOfAll(t *testing.T) {
	t.Parallel()
	budget := newBudget(t)
	(&pacer{budget: budget}).holdBack(t.Context(), time.Hour)
	wait, err := (&pacer{budget: budget}).admit(httptest.NewRequest(http.MethodPatch, "/repos/a/b", nil))
	require.NoError(t, err)
	require.Greater(t, wait, writeBurst*writeCost)
}

func newBudget(t *testing.T) Budget {
	t.Helper()
	db, err := database.Open(t.Context(), sandboxtest.Database(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Migrate(t.Context()))
	return db
}
