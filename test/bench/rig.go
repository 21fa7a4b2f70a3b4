package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
)

const (
	region = "us-east-1"
	owner  = "group:default/team-a"
)

// rig is a fresh sandbox with one API and one worker. Each benchmark has its own, because moto slows as it fills.
type rig struct {
	*sandbox.Sandbox
	session *session
	// member belongs to the owner's team.
	admin, member *client.Client
}

// start starts a rig, which the caller must Close. options may name a Portal and Configure the settings.
func (s *session) start(ctx context.Context, options sandbox.Options) (_ *rig, err error) {
	options.Dir, err = os.MkdirTemp(s.dir, "sandbox-")
	if err != nil {
		return nil, err
	}
	adjust := options.Configure
	options.Executable, options.Configure = s.program, func(box *sandbox.Sandbox, c *config.Config) {
		// The sandbox hurries its upkeep along for people who watch it. What is measured keeps the pace of an installation.
		defaults := config.Default()
		c.Upkeep, c.Forge.PollInterval, c.Worker.Lease = defaults.Upkeep, defaults.Forge.PollInterval, defaults.Worker.Lease
		c.API.RequestsPerSecond = 100_000
		// Like a worker that restarts, each rig finds the provider's digest and schema on disk.
		c.Engine.DataDir = filepath.Join(s.dir, "engine")
		if adjust != nil {
			adjust(box, c)
		}
	}
	box, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return &rig{box, s, client.New(box.APIURL, box.Tokens["admin"]), client.New(box.APIURL, box.Tokens["team-a"])}, nil
}

// instance asks for a t3.micro with its security group.
func instance(name string) client.Request {
	return client.Request{
		Action: client.Apply, Name: name, Region: region, Owner: owner, Inputs: map[string]any{"instance_type": "t3.micro"},
	}
}

// warmUp plans an instance and drops it. moto loads each service on first use, which neither side should pay for.
func (r *rig) warmUp(ctx context.Context) error {
	request := instance("warm-up")
	request.Preview = true
	accepted, err := r.member.Submit(ctx, request)
	if err != nil {
		return err
	}
	if _, err = r.member.Wait(ctx, accepted.Run.ID, client.RunWaiting); err == nil {
		_, err = r.member.Cancel(ctx, accepted.Run.ID)
	}
	return err
}

// do submits a request as a member and waits until its run has succeeded.
func (r *rig) do(ctx context.Context, request client.Request) (*client.Run, error) {
	accepted, err := r.member.Submit(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("submitting the %s of %s: %w", request.Action, request.Name, err)
	}
	return r.await(ctx, accepted.Run.ID)
}

// await waits until a run has succeeded.
func (r *rig) await(ctx context.Context, runID string) (*client.Run, error) {
	run, err := r.admin.Wait(ctx, runID, client.RunWaiting)
	if err == nil && run.Status != client.RunSucceeded {
		err = fmt.Errorf("the %s of %s is %s: %s", run.Action, run.ResourceName, run.Status, fmt.Sprint(run.Error))
	}
	return run, err
}

// measure returns how long work took, and the CPU that the API, the worker, Terraform and the provider used meanwhile.
// It logs where the CPU of each of n jobs went.
func (r *rig) measure(n int, work func() error) (cost, error) {
	earlier := r.profile()
	defer func() { log.Printf("CPU of each: %s", r.profile().since(earlier, n)) }()
	before, began := cpuTime(r.API.PID(), r.Worker.PID()), time.Now()
	err := work()
	wall := time.Since(began)
	time.Sleep(time.Second) // The worker starts a provider for the next run, which is this one's cost.
	return cost{wall, cpuTime(r.API.PID(), r.Worker.PID()) - before}, err
}
