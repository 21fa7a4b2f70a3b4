package worker

import (
	"context"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
	"github.com/rigger/rigger/worker/internal/tfstate"
)

// Engine is what a run needs of Terraform. Its methods are those of package terraform, which explains them.
type Engine interface {
	// Serve offers a state to the workspaces of one attempt, until stop is called.
	Serve(
		load func(context.Context) ([]byte, error), save func(context.Context, []byte) error,
	) (_ terraform.Backend, stop func() error, _ error)
	Open(context.Context, terraform.Options) (Workspace, error)
	Orphans() ([]terraform.Orphan, error)
	Mirror() (pins.Mirror, error)
	Confinement() confine.Rules
}

// Workspace is a *terraform.Workspace, or a model of one.
type Workspace interface {
	UseCredentials(cloud.Credentials)
	UseCredentialsIn(account string, credentials cloud.Credentials)
	Plan(context.Context, terraform.PlanOptions) (*terraform.PlanResult, error)
	Apply(context.Context) error
	Probe(source, account string) provider.Probe
	SchemaVersions(ctx context.Context, source string) (map[string]uint64, error)
	Import(ctx context.Context, address, id string) error
	Untaint(ctx context.Context, address string) error
	Forget(ctx context.Context, address string) error
	Ignore(address, path string) error
	ErroredState() ([]byte, error)
	DiscardErroredState() error
	Kill()
	Close() error
}

// installed is the Engine of a real program.
type installed struct{ *terraform.Engine }

func (installed) Serve(
	load func(context.Context) ([]byte, error), save func(context.Context, []byte) error,
) (terraform.Backend, func() error, error) {
	server, err := tfstate.Serve(load, save)
	if err != nil {
		return terraform.Backend{}, nil, err
	}
	return terraform.Backend{Address: server.Address, Password: server.Password}, server.Close, nil
}

func (e installed) Open(ctx context.Context, options terraform.Options) (Workspace, error) {
	workspace, err := e.Engine.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return workspace, nil
}
