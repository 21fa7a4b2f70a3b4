// Package request turns what someone asks of a resource into a queued run.
package request

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/propagation"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
)

// Desk takes requests.
type Desk struct {
	Config  *config.Config
	Store   *store.Store
	Policy  *policy.Policy
	Privacy *access.Privacy
	Catalog *catalog.Catalog
	Secrets *seal.Keeper
	Notices *notice.Sender
	Ledger  *ledger.Ledger
	Judge   *judge.Judge
}

// StartBriefed is start for a run that must know something of the drift behind it.
func (s *Desk) StartBriefed(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, order Order, brief resource.Brief) (*resource.Submission, error) {
	accepted, err := s.Start(ctx, tx, caller, res, order)
	if err != nil {
		return nil, err
	}
	brief.RunID = accepted.Run.ID
	accepted.Resource.Watch.Brief = brief
	return accepted, tx.SaveResource(ctx, accepted.Resource)
}

// Order is a request with the settings that only Rigger's own code can give it.
type Order struct {
	resource.Request
	// Key makes the order idempotent for its caller.
	Key string
	// ResourceID, if set, refuses the order should the name have passed to another resource.
	ResourceID string
	// Retries starts from the whole Spec of that run's revision, where Request.Revision takes only its inputs.
	Retries     *resource.Run
	InPlaceOnly bool
	// Narrow leaves drift and references as they are.
	Narrow      bool
	PullRequest int
	// Reverts has the run wait for a confirmation if its plan goes beyond the drift that the resource lists.
	Reverts bool
	// Afresh refuses the order unless the name is free.
	Afresh bool
	// Follows takes the references' present values, and leaves drift as it is.
	Follows bool
	// PromotedFrom marks a promotion, or the retry of one.
	PromotedFrom string
	// Declared makes the request the whole of what is wanted.
	Declared *resource.Declaration

	promotion *promotion
	// base, if set, has the Spec that the order is laid over, in place of the resource's.
	base *resource.Resource
	// inheritedSecrets names the inputs that are secret in the resource which the order takes its inputs from.
	inheritedSecrets []string
}

// narrow reports whether the order's run must make only the change that is asked for. current may be nil.
func (o Order) narrow(current *resource.Resource) bool {
	return o.Narrow || o.OnlyGuards() && current != nil && current.Exists() && cmp.Or(o.Owner, current.Owner) == current.Owner
}

// Submit accepts an order and queues its run. It only plans a change that a review-only owner has to merge: the
// run's action then differs from the order's, and the caller must open the pull request.
func (s *Desk) Submit(ctx context.Context, caller resource.Caller, order Order) (accepted *resource.Submission, err error) {
	if order.Request, err = order.Normalize(); err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		accepted, err = s.Once(ctx, tx, caller, order, func() (*resource.Submission, error) {
			current, err := tx.LockName(ctx, order.Name)
			if err != nil {
				return nil, err
			}
			if order.Declared != nil {
				return s.declare(ctx, tx, caller, current, order)
			}
			return s.submit(ctx, tx, caller, current, order)
		})
		return err
	})
	if err == nil {
		accepted.Warnings = append(accepted.Warnings, order.Unused(accepted.Resource)...)
		if warning := accepted.Resource.Overruled(order.Action); warning != nil && order.Declared == nil {
			accepted.Warnings = append(accepted.Warnings, warning)
		}
	}
	return accepted, err
}

func (s *Desk) submit(ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order) (_ *resource.Submission, err error) {
	if order, err = s.prepare(ctx, tx.Queries, caller, current, order); err != nil {
		return nil, err
	}
	if s.underReview(current, order) {
		return s.startOrPropose(ctx, tx, caller, current, order)
	}
	return s.Start(ctx, tx, caller, current, order)
}

// Validate returns the resource as a request would leave it, unless the gate is sure to refuse that. It stores nothing.
func (s *Desk) Validate(ctx context.Context, caller resource.Caller, request resource.Request) (wanted *resource.Resource, err error) {
	if request, err = request.Normalize(); err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		current, err := tx.LockName(ctx, request.Name)
		if err != nil {
			return err
		}
		order := Order{Request: request}
		if order, err = s.prepare(ctx, tx.Queries, caller, current, order); err != nil {
			return err
		}
		if wanted, err = s.draft(ctx, tx, caller, current, order); err != nil {
			return err
		}
		_, err = s.Judge.Foresee(ctx, tx.Queries, NewRun(ctx, caller, current, wanted, order), current, wanted)
		return err
	})
	return wanted, err
}

// Once calls submit unless the order's key has been used, in which case it returns the first answer's run.
func (s *Desk) Once(ctx context.Context, tx *store.Tx, caller resource.Caller, order Order, submit func() (*resource.Submission, error)) (*resource.Submission, error) {
	if order.Key == "" {
		return submit()
	}
	key := sha256.Sum256([]byte(caller.User + "\x00" + order.Key))
	// The key itself is not stored, so the fingerprint cannot be used to guess a sensitive input.
	mac := hmac.New(sha256.New, []byte(order.Key))
	if err := json.NewEncoder(mac).Encode(order.Request); err != nil {
		return nil, err
	}
	fingerprint, runID, err := tx.Replay(ctx, key[:])
	switch {
	case errors.Is(err, store.ErrNotFound):
		accepted, err := submit()
		if err != nil {
			return nil, err
		}
		return accepted, tx.Remember(ctx, key[:], mac.Sum(nil), accepted.Run.ID)
	case err != nil:
		return nil, err
	case !hmac.Equal(fingerprint, mac.Sum(nil)):
		return nil, resource.Errorf(CodeKeyReused, "This Idempotency-Key was used for a different request.").WithHint("Use a new key.")
	}
	res, run, err := tx.LockRun(ctx, runID)
	return &resource.Submission{Resource: res, Run: run}, err
}

// CodeKeyReused means that the key came with another request before. Next step: use a new key.
const CodeKeyReused = "idempotency_key_reused"

// Start queues a normalised order for a locked resource, or for a locked name if current is nil.
func (s *Desk) Start(ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order) (*resource.Submission, error) {
	wanted, err := s.draft(ctx, tx, caller, current, order)
	if err != nil {
		return nil, err
	}
	switch {
	case wanted.Retired():
		return s.alreadyGone(ctx, tx, caller, wanted, order)
	case s.needsReview(current, wanted, order):
		return nil, reviewRequired(current)
	}
	if current == nil {
		err = tx.InsertResource(ctx, wanted)
	} else {
		err = s.Ledger.MakeWay(ctx, tx, current, order.Action)
		wanted.Status = current.Status
	}
	if err != nil {
		return nil, err
	}
	if current == nil || !current.Equal(wanted.Spec) {
		if wanted.Revision, err = tx.AddRevision(ctx, wanted.ID, wanted.Spec, caller.User); err != nil {
			return nil, err
		}
	} else {
		wanted.Revision = current.Revision
	}

	warnings, err := s.warningsOf(ctx, tx.Queries, current, wanted, order)
	if err != nil {
		return nil, err
	}
	if order.Action == resource.Adopt {
		if warnings, err = s.keepState(ctx, tx, wanted, order); err != nil {
			return nil, err
		}
	}

	run, detail := NewRun(ctx, caller, current, wanted, order), describeChange(current, wanted)
	if order.promotion != nil {
		detail += fmt.Sprintf("; promoted from revision %d of %s", order.promotion.source.Revision, order.PromotedFrom)
	}
	if order.Forced() {
		detail += "; forced"
	}
	res, err := s.accept(ctx, tx, current, wanted, run)
	if err != nil {
		return nil, err
	}
	if err := tx.InsertRun(ctx, run, wanted); err != nil {
		return nil, err
	}
	if err := s.Ledger.Save(ctx, tx, res, run); err != nil {
		return nil, err
	}
	if caller.User != resource.System || !run.Background {
		err = tx.Audit(ctx, caller, resource.AuditEntry{
			Action: "request." + string(run.Action), Resource: res.Name, RunID: run.ID, Detail: detail,
		})
	}
	return &resource.Submission{Resource: res, Run: run, Warnings: warnings}, err
}

// accept returns the resource to store with a new run. A Spec waits for its run, unless nothing exists that was made
// from another. Expiry and schedule show at once, unless the run is sure to be held.
func (s *Desk) accept(ctx context.Context, tx *store.Tx, current, wanted *resource.Resource, run *resource.Run) (*resource.Resource, error) {
	switch {
	case run.Background:
		return current, nil
	case current == nil || !current.Exists():
		return new(*wanted), nil
	case run.Timing == nil:
		return current, nil
	}
	verdict, err := s.Judge.Foresee(ctx, tx.Queries, run, current, wanted)
	if err != nil && !resource.IsFinal(err) {
		return nil, err
	}
	run.Timing.Deferred = err != nil || verdict.Approval != nil
	if !run.Timing.Deferred {
		tx.Present(verdict.Pass)
		run.Timing.Replaced = new(current.Clock())
		current.SetClock(wanted.Clock())
	}
	return current, nil
}

// alreadyGone answers the destroy of a create that was abandoned, with a run that has nothing to do.
func (s *Desk) alreadyGone(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, order Order) (*resource.Submission, error) {
	run := NewRun(ctx, caller, res, res, order)
	if err := errors.Join(run.Claim(resource.Now()), run.Finish(resource.RunSucceeded, nil, resource.Now()), tx.InsertRun(ctx, run, res)); err != nil {
		return nil, err
	}
	entry := resource.AuditEntry{Action: "request.destroy", Resource: res.Name, RunID: run.ID, Detail: "it was never created"}
	return &resource.Submission{Resource: res, Run: run}, tx.Audit(ctx, caller, entry)
}

// NewRun returns the run of an order. current is nil if the name is free.
func NewRun(ctx context.Context, caller resource.Caller, current, wanted *resource.Resource, order Order) *resource.Run {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	run := &resource.Run{
		ID: uuid.NewString(), ResourceID: wanted.ID, ResourceName: wanted.Name, Owner: wanted.Owner, Environment: wanted.Environment,
		Action: order.Action, Status: resource.RunQueued, Revision: wanted.Revision, Background: order.Action.ReadOnly(),
		Requester: caller.User, Via: caller.Via, Steps: []resource.Step{}, CreatedAt: resource.Now(), Trace: carrier.Get("traceparent"),
		Options: resource.Options{
			Preview: order.Preview, AllowReplace: order.AllowReplace, InPlaceOnly: order.InPlaceOnly,
			Narrow: order.narrow(current) || order.Follows, CloudID: order.CloudID, PullRequest: order.PullRequest, Adoption: order.Adoption(),
			PromotedFrom: order.PromotedFrom, Reverts: order.Reverts, Force: order.Force,
		},
		Caller: &caller, HasSecrets: wanted.HasSecrets || len(wanted.SensitiveInputs) > 0,
	}
	if current != nil && current.Owner != wanted.Owner {
		run.Options.From = current.Owner
	}
	defer run.Entitle(current, wanted) // Last, since it goes by the timing too.
	if order.Forced() {
		run.Asks = []string{"Delete all that it holds, for good."}
	}
	if run.Background || !order.Action.CarriesSpec() {
		return run
	}
	if current == nil && order.TTL == "" && wanted.ExpiresAt != nil {
		order.TTL = resource.FormatDuration(wanted.ExpiresAt.Sub(wanted.CreatedAt).Round(time.Second))
	}
	if order.TTL != "" || order.Schedule != nil {
		run.Timing = &resource.Timing{TTL: order.TTL, Schedule: order.Schedule}
	}
	if current != nil && current.Exists() {
		run.Asks = asks(current, wanted, order)
	} else if wanted.Deliver != nil {
		run.Asks = []string{deliveryAsk(wanted) + "."}
	}
	return run
}

// describeChange sums a request up for the audit record. It names inputs without their values, which the revision has.
func describeChange(current, wanted *resource.Resource) string {
	parts := []string{fmt.Sprintf("revision %d", wanted.Revision)}
	if current == nil {
		current = &resource.Resource{}
	}
	if current.Owner != wanted.Owner {
		parts = append(parts, "owner "+wanted.Owner)
	}
	if changed := resource.ChangedInputs(current.Spec, wanted.Spec); len(changed) > 0 {
		parts = append(parts, "inputs "+strings.Join(changed, ", "))
	}
	if current.SecretPath() != wanted.SecretPath() {
		parts = append(parts, "delivers to "+cmp.Or(wanted.SecretPath(), "nowhere"))
	}
	if current.Protected != wanted.Protected {
		parts = append(parts, map[bool]string{true: "protection set", false: "protection lifted"}[wanted.Protected])
	}
	if !slices.Equal(current.SharedWith, wanted.SharedWith) {
		parts = append(parts, "shared with "+cmp.Or(strings.Join(wanted.SharedWith, ", "), "nobody"))
	}
	return strings.Join(append(parts, describeSettings(current, wanted)...), "; ")
}
