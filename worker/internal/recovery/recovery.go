// Package recovery brings into a state what an interrupted attempt has left out of it, so that the next plan neither
// creates that again nor, in a destroy, overlooks it.
//
// The journal says what may exist, and identity.Table how to find it: by the id that its arguments give it, or by the
// resource's tag. A tag alone is no reason to take an object, since anybody can copy one.
package recovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/runlog"
	"github.com/rigger/rigger/worker/internal/state"
	"github.com/rigger/rigger/worker/internal/terraform"
)

const (
	// codeAmbiguous means that an object has the resource's tag, but Rigger did not make it or cannot place it.
	// Next step: remove the tag from it, and retry.
	codeAmbiguous = "recovery_ambiguous"
	// CodeUnsure means that a worker died during a create, and Rigger cannot tell whether the object exists.
	// Next step: look for it. If it is still being created, retry later. Otherwise forget its address, and retry.
	CodeUnsure = "recovery_unsure"
)

// Count is the metric of the objects that were recovered.
var Count = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "rigger_recoveries_total", Help: "Objects recovered after an interruption: imported or untainted.",
}, []string{"kind"})

// Workspace is what a recovery needs of Terraform.
type Workspace interface {
	terraform.Planner
	Import(ctx context.Context, address, id string) error
	Untaint(ctx context.Context, address string) error
}

// Recovery works on one resource's state, under one of its revisions. It remembers nothing between calls.
type Recovery struct {
	Run *resource.Run
	// InterruptedAt is when the apply ended that did not finish. It is nil if the last one did.
	InterruptedAt *time.Time
	// Lag is how long the cloud may take to list a new object, or to stop listing one that is gone.
	Lag time.Duration
	// Replacing has the addresses that the run has begun to replace. Made hears of each address at which a create turns
	// out to have made an object, before the journal forgets that.
	Replacing []string
	Made      func(ctx context.Context, address string) error

	// Resource has the revision in force. Sessions has one for each place that it works in, its own first.
	Resource *resource.Resource
	Sessions []cloud.Placed

	Site      identity.Site
	Dialect   *cloud.Dialect
	Blueprint *blueprint.Blueprint
	Workspace Workspace
	State     *state.Keeper
	Journal   *Journal
	Log       *runlog.Log
}

// AwaitLists gives the cloud what remains of its time to list what an interrupted apply left.
func (r Recovery) AwaitLists(ctx context.Context) error {
	if r.InterruptedAt == nil || time.Since(*r.InterruptedAt) >= r.Lag {
		return nil
	}
	r.Log.Infof("An earlier attempt did not finish. Giving %s up to %s to list what it left.", r.Dialect.Name, r.Lag)
	// Another worker's clock may be ahead.
	return periodic.Sleep(ctx, min(r.Lag, r.Lag-time.Since(*r.InterruptedAt)))
}

// TakeIn empties the journal, and leaves a state that has every object of the resource.
func (r Recovery) TakeIn(ctx context.Context) error {
	for _, stage := range []func(context.Context) error{r.replay, r.awaitTainted, r.takeInListed} {
		if err := stage(ctx); err != nil {
			return cmp.Or(r.unready(nil, err), err)
		}
	}
	return nil
}

// holds reports whether the state has an object that passes a test.
func (r Recovery) holds(test func(statefile.Object) bool) bool {
	return slices.ContainsFunc(r.State.Parsed().Objects, test)
}

// stateIn returns the part of the state that is in an account, which is "" for the resource's own.
func (r Recovery) stateIn(account string) *statefile.State {
	return r.State.Parsed().In(r.Resource, account)
}

// hasMade reports whether the state has the object that a create made.
func (r Recovery) hasMade(create terraform.Create) bool {
	return slices.ContainsFunc(r.stateIn(create.Account).Objects, madeBy(create))
}

// provisions reports whether a create goes on after its object exists. An interrupted one must then be made again.
func (r Recovery) provisions() bool { return r.Blueprint.Manifest.Allow.Provisioners }

func (r Recovery) announce(address, objectType, id string) {
	Count.WithLabelValues("imported").Inc()
	if r.Dialect.Holds(objectType) {
		r.Log.Warnf("Recovered %s (%s), which an earlier attempt left in %s.", address, id, r.Dialect.Name)
	} else {
		r.Log.Warnf("Recovered %s, which an earlier attempt made.", address)
	}
}
