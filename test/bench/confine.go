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

	var confined, plain, added []cost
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
		confined, plain = append(confined, with), append(plain, without)
		added = append(added, cost{with.wall - without.wall, with.cpu - without.cpu})
	}
	const limit = 50 * time.Millisecond
	with, without, more := medianCost(confined), medianCost(plain), medianCost(added)
	all := func(one time.Duration) string { return span(startsInACreate * one) }
	measure := fmt.Sprintf("The %d starts of a create, confined, against unconfined", startsInACreate)
	return []row{
		{
			measure: measure, rigger: all(with.wall), baseline: all(without.wall), result: all(more.wall) + " more",
			target: "at most " + span(limit), met: startsInACreate*more.wall <= limit,
		},
		{measure: measure + ", CPU", rigger: all(with.cpu), baseline: all(without.cpu), result: all(more.cpu) + " more"},
	}, nil
}

// finish runs a command, and returns its CPU and the time since its making began.
func finish(cmd *exec.Cmd, dir string, began time.Time) (cost, error) {
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return cost{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}
