package process_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/process"
)

// With PARENT_IN set, the test binary plays a parent that has a child and a temporary folder.
func TestMain(m *testing.M) {
	dir := os.Getenv("PARENT_IN")
	if dir == "" {
		os.Exit(m.Run())
	}
	temporary, remove, tempErr := process.TempDir(dir)
	child, err := process.Start(process.Spec{Path: "/bin/sleep", Args: []string{"600"}, Log: filepath.Join(dir, "child.log")})
	if err := errors.Join(tempErr, err); err != nil {
		panic(err)
	}
	fmt.Println(child.PID(), temporary)
	<-child.Done()
	remove()
}

func start(t *testing.T, spec process.Spec) *process.Process {
	spec.Log = filepath.Join(t.TempDir(), "server.log")
	p, err := process.Start(spec)
	require.NoError(t, err)
	t.Cleanup(p.Kill)
	return p
}

func TestAKilledParentLeavesNothingBehind(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	parent := start(t, process.Spec{Path: self, Env: []string{"PARENT_IN=" + t.TempDir()}})
	var child int
	var temporary string
	require.NoError(t, parent.Await(t.Context(), func(context.Context) error {
		log, _ := os.ReadFile(parent.Log)
		_, err := fmt.Sscan(string(log), &child, &temporary)
		return err
	}))
	require.DirExists(t, temporary)

	require.NoError(t, parent.Signal(syscall.SIGKILL))
	require.Eventually(t, func() bool {
		stat, statErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
		_, dirErr := os.Stat(temporary)
		return (statErr != nil || strings.Contains(string(stat), ") Z ")) && os.IsNotExist(dirErr)
	}, time.Minute, 10*time.Millisecond)
}

func TestAFailedStartIsExplainedByTheLog(t *testing.T) {
	p := start(t, process.Spec{Path: "/bin/sh", Args: []string{"-c", "echo port in use; exit 3"}})
	err := p.Await(t.Context(), func(context.Context) error { return errors.New("no answer") })
	require.ErrorContains(t, err, "server ended: exit status 3")
	require.ErrorContains(t, err, "port in use")
	require.Equal(t, 3, p.ExitCode())
}

func TestAChildSeesNoneOfTheUsersSettings(t *testing.T) {
	t.Setenv("AWS_PROFILE", "production")
	env, err := process.Output(t.Context(), process.Spec{Path: "/usr/bin/env", Env: []string{"GIVEN=1"}})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1", "GIVEN=1"}, strings.Fields(env))
}
