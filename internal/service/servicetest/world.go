package servicetest

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// The objects of each resource.
const (
	InstanceAddress = "aws_instance.this"
	GroupAddress    = "aws_security_group.this"
)

// Machine is an instance in a world's cloud.
type Machine struct {
	Type, Owner string
	Power       resource.Power
	// Groups are those of other resources that it is in.
	Groups []string
	// Rebuilds counts how often it was replaced on request.
	Rebuilds int
}

// World is a Service on a real database, with a model of AWS and of the worker around it.
type World struct {
	*service.Service
	T *testing.T
	// Cloud has the instances by resource id. Each resource also has a security group, named by groupOf.
	Cloud map[string]Machine
	// Scan, if set, gives the scanners' answers to a run's plan.
	Scan func(*Attempt) []resource.ScanResult
}

// GroupOf returns the id of a resource's security group.
func GroupOf(resourceID string) string { return "sg-" + strings.ReplaceAll(resourceID, "-", "")[:17] }

// Fate is how far an attempt gets.
type Fate int

// The fates.
const (
	Completes Fate = iota
	FailsPlanning
	FailsHalfWay
	IsCancelledHalfWay
	IsInterrupted
)

// Work claims the next run and makes one attempt. It returns the run, or nil if there is none.
func (w *World) Work(fate Fate) *resource.Run {
	ctx := w.T.Context()
	a, err := Claim(ctx, w.Service)
	require.NoError(w.T, err)
	if a == nil {
		return nil
	}
	require.NoError(w.T, a.Load(ctx))
	require.NoError(w.T, w.Play(a, fate))
	run, err := w.Ledger.Run(ctx, a.Run.ID)
	require.NoError(w.T, err)
	return run
}

// Play does what a worker would with a claimed run, as far as its fate.
func (w *World) Play(a *Attempt, fate Fate) error {
	ctx, run, id := w.T.Context(), a.Run, a.Resource.ID
	found, exists := w.Cloud[id]
	end := func(cause *resource.Error) error {
		if a.Began {
			rest, _ := w.Plan(a)
			a.Left = &work.Aftermath{Observation: *w.observe(id), Done: cmp.Or(a.Shown, rest).Done(rest)}
		}
		return a.Abort(ctx, cause)
	}
	switch {
	case run.CancelledBy != "":
		return end(nil)
	case fate == FailsPlanning || run.Action.Powers() && !exists:
		return end(resource.Errorf("aws_error", "AWS said no."))
	case run.Action == resource.Destroy && !a.Resource.Exists():
		return a.Succeed(ctx, work.Result{})
	case run.Action == resource.Check:
		return a.Succeed(ctx, work.Result{Seen: w.observe(id), Drift: w.drift(a.Wanted)})
	}
	w.chooseProviders(a)
	plan, next := w.Plan(a)
	if w.Scan != nil {
		plan.Scans = w.Scan(a)
	}
	needed, err := a.Judge(ctx, plan)
	if problem, denied := err.(*resource.Error); denied { //nolint:errorlint // Judge returns a denial as it is.
		return end(problem)
	}
	switch require.NoError(w.T, err); {
	case run.Background:
		return a.Succeed(ctx, work.Result{})
	case needed != nil && a.Began:
		a.Left = &work.Aftermath{Observation: *w.observe(id)}
		fallthrough
	case needed != nil:
		return a.Hold(ctx, *needed)
	}
	require.NoError(w.T, a.BeginApply(ctx, plan.Add+plan.Destroy > 0))
	w.storeLowered(a)
	if len(run.Options.Replace) > 0 {
		run.Options.Progress = &resource.Progress{}
		require.NoError(w.T, a.Control.Advance(ctx, a.Lease, *run.Options.Progress))
	}
	if fate != Completes && exists && next != nil {
		// The type has changed, and the run has got no further.
		next.Owner, next.Power, next.Groups = found.Owner, resource.PowerStopped, found.Groups
	} else if fate != Completes && next != nil {
		next.Power = resource.PowerRunning
	}
	delete(w.Cloud, id)
	if next != nil {
		w.Cloud[id] = *next
	}
	switch fate {
	case IsInterrupted:
		return a.Requeue(ctx, 0)
	case IsCancelledHalfWay:
		return end(nil)
	case FailsHalfWay:
		return end(resource.Errorf("aws_error", "AWS said no."))
	case Completes, FailsPlanning:
	}
	if w.Secrets.Vault != nil && next != nil && !plan.Empty() {
		w.upload(a)
	}
	result := work.Result{Seen: w.observe(id)}
	if run.Options.Narrow {
		result.Drift = w.drift(a.Run.Outcome(a.Resource, a.Wanted))
	}
	return a.Succeed(ctx, result)
}

// KeepStates gives the world a Vault, and so has its worker store states.
func (w *World) KeepStates() {
	server, settings := sandboxtest.SharedVault(w.T), config.Default().Vault
	settings.Address = server.Address
	client, err := vault.New(settings, server.APIAuth, slog.New(slog.DiscardHandler))
	require.NoError(w.T, err)
	w.T.Cleanup(client.Close)
	w.Secrets.Vault = client
}

// upload stores a state that holds the resource's instance and its group.
func (w *World) upload(a *Attempt) {
	id := a.Resource.ID
	data := fmt.Appendf(nil, `{"version": 4, "serial": 1, "lineage": %q, "resources": [
		{"mode": "managed", "type": "aws_instance", "name": "this", "instances": [{"attributes": {"instance_type": %q}}]},
		{"mode": "managed", "type": "aws_security_group", "name": "this", "instances": [{"attributes": {"id": %q}}]}
	]}`, id, w.Cloud[id].Type, GroupOf(id))
	sealed, err := w.Secrets.Vault.Seal(w.T.Context(), data, seal.StateContext(id))
	require.NoError(w.T, err)
	state := &store.State{
		StateVersion: resource.StateVersion{Source: store.StateUploaded}, Sealed: sealed, CloudIDs: []string{},
	}
	require.NoError(w.T, a.SaveState(w.T.Context(), state))
}

// Plan returns what the worker would show the gate, and the instance that applying it would leave.
func (w *World) Plan(a *Attempt) (plan *resource.Plan, next *Machine) {
	wanted, run := a.Run.Outcome(a.Resource, a.Wanted), a.Run
	found, exists := w.Cloud[wanted.ID]
	switch {
	case run.Action == resource.Destroy || !exists && (run.Options.Narrow || run.Action.Powers()):
	case run.Action.Powers() || run.Options.Narrow:
		next = new(found)
	default:
		next = &Machine{Type: wanted.InstanceType, Owner: wanted.Owner, Power: cmp.Or(found.Power, resource.PowerRunning)}
		next.Rebuilds = found.Rebuilds
		if exists && run.Options.Replaces(InstanceAddress) && run.Options.Progress == nil {
			next.Rebuilds++
		}
		groups, _ := wanted.Inputs["security_group_ids"].([]any)
		for _, group := range groups {
			next.Groups = append(next.Groups, group.(string))
		}
		if exists && wanted.Ignores("instance_type") {
			next.Type = found.Type
		}
	}
	if next != nil && run.SetsPower(wanted) {
		next.Power = wanted.WantedPower()
	}

	object := resource.Object{Address: InstanceAddress, Type: "aws_instance", Fresh: !exists}
	change := resource.Change{Address: InstanceAddress, Type: "aws_instance", Action: resource.Update}
	plan = &resource.Plan{Digest: fmt.Sprint(found, next)}
	if exists {
		object.Before = map[string]any{"instance_type": found.Type, resource.PowerPath: string(found.Power)}
	}
	if next != nil {
		object.After = map[string]any{"instance_type": next.Type}
		plan.Uses = w.uses(found, *next)
	}
	switch {
	case !exists && next != nil:
		change.Action, plan.Add = resource.Create, 1
	case exists && next == nil:
		change.Action, plan.Destroy = resource.Delete, 1
	case exists && next.Rebuilds > found.Rebuilds:
		change.Action, plan.Add, plan.Destroy, object.Fresh = resource.Replace, 1, 1, true
	case exists && next.Type != found.Type:
		change.Attributes, plan.Change = []resource.AttributeChange{{
			Path: "instance_type", Before: found.Type, After: next.Type,
		}}, 1
	}
	if !plan.Empty() {
		plan.Changes, object.Action = []resource.Change{change}, change.Action
	}
	plan.Objects = []resource.Object{object}
	return plan, next
}

func (w *World) uses(found, next Machine) (uses []resource.Use) {
	for _, group := range next.Groups {
		if slices.Contains(found.Groups, group) && found.Owner == next.Owner {
			continue
		}
		use := resource.Use{Deed: resource.Points, Argument: "vpc_security_group_ids", CloudID: group}
		for id, other := range w.Cloud {
			if GroupOf(id) == group {
				use.Holders = []resource.Holder{{ResourceID: id, Owner: other.Owner}}
			}
		}
		uses = append(uses, use)
	}
	return uses
}

func (w *World) observe(id string) *resource.Observation {
	seen := &resource.Observation{Outputs: map[string]any{}}
	if m, exists := w.Cloud[id]; exists {
		seen.Instances, seen.Outputs["security_group_id"] = []resource.Instance{{
			Type: m.Type, Region: "us-east-1", Power: m.Power,
		}}, GroupOf(id)
	}
	return seen
}

func (w *World) drift(wanted *resource.Resource) []resource.Change {
	m, exists := w.Cloud[wanted.ID]
	change := resource.Change{Address: InstanceAddress, Type: "aws_instance", Action: resource.Update}
	if !exists {
		change.Action = resource.Delete
		return []resource.Change{change}
	}
	if m.Type != wanted.InstanceType && !wanted.Ignores("instance_type") {
		change.Attributes = []resource.AttributeChange{{Path: "instance_type", Before: wanted.InstanceType, After: m.Type}}
	}
	if power, differs := wanted.PowerDrift(string(m.Power)); differs {
		change.Attributes = append(change.Attributes, power)
	}
	if change.Attributes == nil {
		return nil
	}
	return []resource.Change{change}
}

// Ask submits a request, and reports a new resource's repository as made.
func (w *World) Ask(caller resource.Caller, order request.Order) (*resource.Run, error) {
	accepted, err := w.Requests.Submit(w.T.Context(), caller, order)
	if err != nil {
		return nil, err
	}
	if res := accepted.Resource; res.RepoURL == "" {
		require.NoError(w.T,
			w.Repositories.RepositoryReady(w.T.Context(), res.ID, res.Repo, "http://127.0.0.1/infra/"+res.Name, ""))
	}
	return accepted.Run, nil
}
