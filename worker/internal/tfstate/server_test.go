package tfstate

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

// serve starts a backend on a state in memory. A failure other than nil is the result of every load and save.
func serve(t *testing.T, state []byte, failure error) *Server {
	server, err := Serve(
		func(context.Context) ([]byte, error) { return state, failure },
		func(_ context.Context, saved []byte) error {
			state = saved
			return failure
		})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

func call(t *testing.T, server *Server, method, body string, changes ...func(*http.Request)) (status int, reply string) {
	request, err := http.NewRequestWithContext(t.Context(), method, server.Address, strings.NewReader(body))
	require.NoError(t, err)
	request.SetBasicAuth("rigger", server.Password)
	request.Header.Set("Content-MD5", checksum([]byte(body)))
	for _, change := range changes {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(content)
}

func TestRoundTrip(t *testing.T) {
	server := serve(t, nil, nil)
	status, _ := call(t, server, http.MethodGet, "")
	require.Equal(t, http.StatusNoContent, status)
	status, _ = call(t, server, http.MethodPost, `{"serial": 1}`)
	require.Equal(t, http.StatusOK, status)
	status, state := call(t, server, http.MethodGet, "")
	require.Equal(t, http.StatusOK, status)
	require.JSONEq(t, `{"serial": 1}`, state)
	require.NoError(t, server.Err())
}

func TestFailureNeverReadsAsNoState(t *testing.T) {
	for failure, want := range map[error]int{
		errors.New("the database is down"):                     http.StatusServiceUnavailable,
		resource.Errorf(resource.CodeNotFound, "No such run."): http.StatusConflict,
	} {
		server := serve(t, nil, failure)
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			status, _ := call(t, server, method, "{}")
			require.Equal(t, want, status)
			require.ErrorIs(t, server.Err(), failure)
		}
	}
	status, _ := call(t, serve(t, []byte{}, nil), http.MethodGet, "")
	require.Equal(t, http.StatusConflict, status)
}

func TestRefusalsKeepTheState(t *testing.T) {
	server := serve(t, []byte(`"kept"`), nil)
	asIs := func(*http.Request) {}
	othersPassword := func(r *http.Request) { r.SetBasicAuth("rigger", serve(t, nil, nil).Password) }
	for _, c := range []struct {
		method, body string
		change       func(*http.Request)
		want         int
	}{
		{http.MethodGet, "", func(r *http.Request) { r.Header.Del("Authorization") }, http.StatusUnauthorized},
		{http.MethodPost, "{}", othersPassword, http.StatusUnauthorized},
		{http.MethodPost, "{}", func(r *http.Request) { r.Header.Set("Content-MD5", checksum([]byte("[]"))) }, http.StatusBadRequest},
		{http.MethodPost, "", asIs, http.StatusBadRequest},
		{http.MethodPost, "{}" + strings.Repeat(" ", MaxSize), asIs, http.StatusRequestEntityTooLarge},
		{http.MethodDelete, "", asIs, http.StatusMethodNotAllowed},
	} {
		status, _ := call(t, server, c.method, c.body, c.change)
		require.Equal(t, c.want, status)
		_, state := call(t, server, http.MethodGet, "")
		require.Equal(t, `"kept"`, state)
	}
}
