package remote_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker"
	"github.com/rigger/rigger/worker/remote"
)

// lessor has lost every lease but the first.
type lessor struct{ worker.Control }

func (lessor) Renew(_ context.Context, lease work.Lease) (work.Standing, error) {
	if lease.Attempt > 1 {
		return work.Standing{}, fmt.Errorf("renewing: %w", work.ErrLeaseLost)
	}
	return work.Standing{Recorded: true}, nil
}

// behind returns a client of an API behind a proxy, which says whether it has answered a request itself.
func behind(t *testing.T, settings config.Worker, proxy func(http.ResponseWriter, *http.Request) bool) *remote.Client {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !proxy(w, r) {
			remote.Serve(w, r, lessor{}, slog.New(slog.DiscardHandler))
		}
	}))
	t.Cleanup(web.Close)
	settings.APIURL = web.URL
	client, err := remote.New(settings)
	require.NoError(t, err)
	return client
}

func TestOnlyRiggersOwnReplyCounts(t *testing.T) {
	var calls atomic.Int32
	client := behind(t, config.Worker{}, func(w http.ResponseWriter, r *http.Request) bool {
		switch calls.Add(1) {
		case 1:
			fmt.Fprint(w, "{}")
		case 2:
			http.Redirect(w, r, "/elsewhere/Renew", http.StatusTemporaryRedirect)
		default:
			require.Equal(t, work.Path+"Renew", r.URL.Path)
			return false
		}
		return true
	})
	standing, err := client.Renew(t.Context(), work.Lease{Attempt: 1})
	require.NoError(t, err)
	require.True(t, standing.Recorded)

	_, err = client.Renew(t.Context(), work.Lease{Attempt: 2})
	require.ErrorIs(t, err, work.ErrLeaseLost)
	require.EqualValues(t, 4, calls.Load(), "a reply is not asked for again")
}

func TestARefusedTokenIsAnOutageUntilItsFileIsMended(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	client := behind(t, config.Worker{TokenFile: file}, func(w http.ResponseWriter, r *http.Request) bool {
		refused := r.Header.Get("Authorization") != "Bearer new"
		if refused {
			http.Error(w, `{"detail": "It is revoked."}`, http.StatusUnauthorized)
		}
		return refused
	})
	_, err := client.Renew(t.Context(), work.Lease{})
	require.ErrorIs(t, err, work.ErrUnreachable, "so that the run keeps its state for later")
	require.ErrorContains(t, err, "It is revoked.")

	require.NoError(t, os.WriteFile(file, []byte("\uFEFF new\r\n"), 0o600))
	_, err = client.Renew(t.Context(), work.Lease{})
	require.NoError(t, err)
}
