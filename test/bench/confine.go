package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/sandbox"
)

func init() { benchmarks["confinement"] = confinement }

// startsInACreate counts the provider, and Terraform's version, init, plan, show and apply. Later creates on the same
// worker need neither version nor init.
const startsInACreate = 6

// confinement times the starts of a create with and without it, in turns. No setting turns it off in a worker, so they
// are made here, with Rigger's own program as the launcher and with rules like a workspace's.
func confinement(ctx context.Context, s *session) ([]row, error) {
	status := confine.Status()
	tools, toolsErr := sandbox.FindTools("")
	launcher, launcherErr := filepath.Abs(s.program)
	if err := errors.Join(toolsErr, launcherErr); err != nil {
		return nil, err
	}
	if status.Level == confine.None {
		return nil, errors.New(status.String())
	}
	program := tools.Bin("terraform")
	rules := confine.Rules{Read: []string{program, tools.Plugins()}, Write: []string{s.dir}, Hidden: []string{launcher}}
	env := map[string]string{"CHECKPOINT_DISABLE": "1"}

	var confined, plain, added []time.Duration
	for range s.size(101, 11) {
		began := time.Now()
		held := rules.Command(ctx, env, program, "version")
		held.Path = launcher
		with, withErr := finish(held, s.dir, began)

		began = time.Now()
		free := exec.CommandContext(ctx, program, "version")
		free.Env = []string{"CHECKPOINT_DISABLE=1"}
		without, withoutErr := finish(free, s.dir, began)
		if err := errors.Join(withErr, withoutErr); err != nil {
			return nil, err
		}
		confined, plain, added = append(confined, with), append(plain, without), append(added, with-without)
	}
	const limit = 50 * time.Millisecond
	more := startsInACreate * median(added)
	return []row{{
		measure: fmt.Sprintf("The %d starts of a create, confined, against unconfined", startsInACreate),
		rigger:  span(startsInACreate * median(confined)), baseline: span(startsInACreate * median(plain)),
		result: span(more) + " more", target: "at most " + span(limit), met: more <= limit,
	}}, nil
}

// finish runs a command, and returns the time since its making began.
func finish(cmd *exec.Cmd, dir string, began time.Time) (time.Duration, error) {
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return time.Since(began), nil
}
