package provider

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheWorkerCallsNoSocketButTheProvidersOwn(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir) // The whole path may be too long for a socket.
	listener, err := net.Listen("unix", "neighbour")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	require.NoError(t, os.Mkdir("own", 0o700))
	require.NoError(t, os.Symlink("../neighbour", "own/swapped"))
	announcing := func(socket string) (*process, error) {
		program := script(t, filepath.Join(dir, "provider"), "echo '1|5|unix|"+socket+"|grpc|'; exec sleep 600")
		return spawn(t.Context(), Launch{Program: program, Dir: dir, SocketDir: "own", Log: os.DevNull})
	}

	_, err = announcing("own/../neighbour")
	require.ErrorContains(t, err, "outside its folder")
	require.FileExists(t, "neighbour")

	p, err := announcing("own/swapped")
	require.NoError(t, err)
	defer p.stop()
	require.ErrorContains(t, p.conn.Invoke(t.Context(), getSchema, new([]byte), new([]byte)), "another program answers")
}
