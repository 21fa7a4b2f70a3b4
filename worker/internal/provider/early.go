package provider

import (
	"context"
	"maps"
)

// Early is a provider that was started ahead of need. It has had no call.
type Early struct {
	launch  Launch
	process *process
}

// StartEarly starts a provider for a later Start, and does not wait for it.
func StartEarly(ctx context.Context, launch Launch) (*Early, error) {
	p, err := begin(ctx, launch)
	if err != nil {
		return nil, err
	}
	return &Early{launch, p}, nil
}

// take returns the process if it is just what launch would start. Either way, e is spent.
func (e *Early) take(launch Launch) *process {
	if e == nil || e.process == nil || e.process.ended() ||
		e.launch.Program != launch.Program || !maps.Equal(e.launch.Env, launch.Env) {
		e.Stop()
		return nil
	}
	p := e.process
	e.process = nil
	return p
}

// Stop ends a provider that was never taken.
func (e *Early) Stop() {
	if e != nil && e.process != nil {
		e.process.stop()
		e.process = nil
	}
}
