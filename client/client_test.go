package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// serve answers each call with handle, which is told the call's number, counted from 1.
func serve(t *testing.T, handle func(n int64, w http.ResponseWriter, r *http.Request)) (*client.Client, *atomic.Int64) {
	calls := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(calls.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return client.New(" "+server.URL+"/\r\n", "secret\n"), calls
}

func say(w http.ResponseWriter, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format, args...)
}

func TestProblemDetailsBecomeAnError(t *testing.T) {
	api, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusConflict)
		say(w, `{"code":"run_active","detail":%q,"hint":%q,"run_id":"r1"}`, r.URL.EscapedPath(), r.Header.Get("Authorization"))
	})
	_, err := api.Resource(t.Context(), "a/b?c")
	problem, _ := errors.AsType[*client.Error](err)
	require.Equal(t, &client.Error{Code: "run_active", Message: "/v1/resources/a%2Fb%3Fc", Hint: "Bearer secret", RunID: "r1"}, problem)
	require.Equal(t, http.StatusConflict, client.StatusOf(err))
}

func TestAnotherServersAnswerIsNamedAsSuch(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusFound, http.StatusNotFound} {
		api, calls := serve(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/login")
			w.WriteHeader(status)
			say(w, "<html>")
		})
		_, err := api.Me(t.Context())
		require.ErrorContains(t, err, "is not Rigger's")
		require.EqualValues(t, 1, calls.Load())
	}
}

func TestSubmitRepeatsUnderOneKey(t *testing.T) {
	keys := make(chan string, 3)
	api, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Idempotency-Key")
		switch n {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		default:
			say(w, `{"run":{"id":"r1"}}`)
		}
	})
	submission, err := api.Submit(t.Context(), client.Request{Name: "web-1"})
	require.NoError(t, err)
	require.Equal(t, "r1", submission.Run.ID)
	first := <-keys
	require.NotEmpty(t, first)
	require.Equal(t, []string{first, first}, []string{<-keys, <-keys})
}

func TestAnExtensionIsRepeatedOnlyIfItNeverRan(t *testing.T) {
	api, calls := serve(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
		if n > 1 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := api.Configure(t.Context(), "web-1", client.Settings{Extend: "1d"})
	require.Equal(t, client.CodeUnavailable, client.CodeOf(err))
	require.EqualValues(t, 2, calls.Load())
}

func TestListsFollowTheCursor(t *testing.T) {
	api, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		say(w, `{"items":[{"name":%q}],"next_cursor":%q}`, r.FormValue("q")+r.FormValue("cursor"), map[int64]string{1: "+2"}[n])
	})
	all, err := client.Collect(api.Resources(t.Context(), client.ResourceFilter{Contains: "a&b"}))
	require.NoError(t, err)
	require.Equal(t, []client.Resource{{Name: "a&b"}, {Name: "a&b+2"}}, all)
}

func TestFollowResumesWithoutLosingOrRepeatingALine(t *testing.T) {
	api, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if n == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		after, _ := strconv.Atoi(r.FormValue("after"))
		say(w, "event: run\ndata: {\"status\":\"succeeded\"}\n\n: ping\n\nevent: log\r\ndata: {\"seq\":%d}\r\n\r\n", after+1)
		if after < 2 {
			say(w, "event: log\ndata: {\"seq\":%d}\n", after+2)
			return
		}
		say(w, "event: end\ndata: {\"status\":\"succeeded\"}\n\n")
	})
	var seen []any
	for update, err := range api.Follow(t.Context(), "r1", 0) {
		require.NoError(t, err)
		if update.Line != nil {
			seen = append(seen, int(update.Line.Seq))
		} else {
			seen = append(seen, update.Run.Status)
		}
	}
	require.Equal(t, []any{1, 2, 3, client.RunSucceeded}, seen)
}

func TestWaitEnds(t *testing.T) {
	api, _ := serve(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
		say(w, "event: run\ndata: {\"status\":\"awaiting_approval\"}\n\n")
	})
	run, err := api.Wait(t.Context(), "r1", client.RunWaiting)
	require.NoError(t, err)
	require.Equal(t, client.RunWaiting, run.Status)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = api.Wait(ctx, "r1")
	require.ErrorIs(t, err, context.DeadlineExceeded)

	api.StreamPatience = 0
	_, err = api.Wait(t.Context(), "r1")
	require.Equal(t, client.CodeUnavailable, client.CodeOf(err))
}
