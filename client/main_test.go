package client_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// The examples run in order, against a sandbox, as a member of team-a.
func TestMain(m *testing.M) {
	ctx := context.Background()
	dir, remove, err := process.TempDir("")
	must(err)
	defer remove()
	program, err := sandboxtest.Program(ctx, dir)
	must(err)
	servers, err := sandbox.Start(ctx, sandbox.Options{Dir: filepath.Join(dir, "sandbox"), Hurry: true, Executable: program})
	must(err)
	defer servers.Close()
	must(errors.Join(os.Setenv("RIGGER_URL", servers.APIURL), os.Setenv("RIGGER_TOKEN", servers.Tokens["team-a"])))
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
