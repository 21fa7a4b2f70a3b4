package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/rigger/rigger/internal/cloud"
)

// A process holds one configuration, while a module may have several of one provider, under aliases. Terraform opens a
// connection for each, so a connection's calls go to the process that has the configuration which it sent.

// maxConfigurations bounds the processes of one provider in one run. No cloud has as many regions.
const maxConfigurations = 40

// route returns the process for a call, and the call's first message if that had to be read.
func (p *Proxy) route(terraform grpc.ServerStream, method string) (to *process, read []byte, err error) {
	chosen := terraform.Context().Value(router{p}).(*atomic.Pointer[process])
	if method != calls[p.protocol].configure {
		return cmp.Or(chosen.Load(), p.first), nil, nil
	}
	if err := terraform.RecvMsg(&read); err != nil {
		return nil, nil, err
	}
	to, err = p.processFor(terraform.Context(), textOf(read, configureSettings))
	chosen.Store(to)
	return to, read, err
}

func (p *Proxy) processFor(ctx context.Context, configuration string) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	account := p.accountIn(configuration)
	switch known := p.configured[configuration]; {
	case known != nil:
		return known, nil
	case p.configured == nil:
		return nil, status.Error(codes.Aborted, "the provider has been stopped")
	case account == "" && !slices.Contains(slices.Collect(maps.Values(p.configured)), p.first):
		p.configured[configuration] = p.first
		return p.first, nil
	case len(p.configured) == maxConfigurations:
		return nil, status.Errorf(codes.ResourceExhausted,
			"a module may configure one provider in at most %d ways", maxConfigurations)
	}
	launch := p.launch
	launch.Env = maps.Clone(launch.Env)
	maps.Copy(launch.Env, launch.Accounts.Env[account])
	another, err := spawn(ctx, launch)
	if err != nil {
		return nil, err
	}
	if p.schema == nil {
		// Some providers set themselves up only when asked for their schema, and Terraform has asked the first.
		if err := another.conn.Invoke(ctx, calls[another.protocol].describe, new([]byte), new([]byte)); err != nil {
			another.stop()
			return nil, err
		}
	}
	p.configured[configuration] = another
	return another, nil
}

// Accounts are those in which a cloud's provider may work beside the resource's own.
type Accounts struct {
	// Argument is the one by which a configuration names its account.
	Argument string
	// Env has, by account, the variables that lead a process to that account's credentials in place of the usual ones.
	Env map[string]map[string]string
}

// accountIn returns the one of Launch.Accounts that a configuration names, or "".
func (p *Proxy) accountIn(configuration string) string {
	if len(p.launch.Accounts.Env) == 0 {
		return ""
	}
	settings, _ := valueOf([]byte(configuration)) // The provider refuses what cannot be read.
	named := cloud.Texts(settings[p.launch.Accounts.Argument])
	if len(named) != 1 || p.launch.Accounts.Env[named[0]] == nil {
		return ""
	}
	return named[0]
}

// placeOf returns the other account and the region in a process's configuration, where it has them.
func (p *Proxy) placeOf(of *process) (account, region string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for configuration, process := range p.configured {
		if process == of {
			settings, _ := valueOf([]byte(configuration)) // The provider has read the same.
			return p.accountIn(configuration), cloud.Text(settings, "region")
		}
	}
	return "", ""
}

// router gives each connection a place for its process. It is a stats.Handler, since only that hears of connections.
type router struct{ proxy *Proxy }

func (r router) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, r, new(atomic.Pointer[process]))
}

func (router) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (router) HandleConn(context.Context, stats.ConnStats)                     {}
func (router) HandleRPC(context.Context, stats.RPCStats)                       {}
