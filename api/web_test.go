package api

import (
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestTheAPIServesTLS(t *testing.T) {
	d, authority, dir := newDoor(t), sandboxtest.NewAuthority(t), t.TempDir()
	web, err := newWebServer(authority.Issue(dir, "127.0.0.1"), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	web.Handler = d.handler
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = serve(web, listener) }()
	defer func() { _ = web.Close() }()
	address, token := listener.Addr().String(), d.token()
	call := func(scheme string, through *http.Client) error {
		api := client.New(scheme+address, token)
		api.HTTP = through
		_, err := api.Me(t.Context())
		return err
	}
	require.NoError(t, call("https://", authority.Client()))

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address+"/readyz", nil)
	require.NoError(t, err)
	reply, err := authority.Client().Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, "HTTP/2.0 200 OK", reply.Proto+" "+reply.Status)

	var problem *client.Error
	require.ErrorAs(t, call("http://", authority.Client()), &problem)
	require.Contains(t, problem.Hint, "https://")

	successor := sandboxtest.NewAuthority(t)
	require.ErrorAs(t, call("https://", successor.Client()), &problem)
	require.Contains(t, problem.Hint, "SSL_CERT_FILE")
	require.False(t, problem.Temporary, "waiting mends no trust")

	successor.Issue(dir, "127.0.0.1")
	require.Eventually(t, func() bool { return call("https://", successor.Client()) == nil }, time.Minute, 100*time.Millisecond)
}
