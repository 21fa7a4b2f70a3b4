// Package request turns what someone asks of a resource into a queued run. submit.go locks the name and stores the
// result, draft.go decides, and revise.go works out the new Spec. Each other file serves one kind of order.
package request

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/audit"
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
	Stacks  Stacks
}

// Submit accepts an order and queues its run. It only plans a change that a review-only owner has to merge: the
// run's action then differs from the order's, and the caller must open the pull request.
func (s *Desk) Submit(ctx context.Context, caller resource.Caller, order Order) (*resource.Submission, error) {
	var accepted *resource.Submission
	var err error
	order.Request, err = order.Normalize()
	if err != nil {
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
	if err != nil {
		return nil, err
	}
	accepted.Warnings = append(accepted.Warnings, order.Unused(accepted.Resource)...)
	overruled := accepted.Resource.Overruled(order.Action)
	if overruled != nil && order.Declared == nil {
		accepted.Warnings = append(accepted.Warnings, overruled)
	}
	return accepted, nil
}

func (s *Desk) submit(
	ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order,
) (*resource.Submission, error) {
	d, err := s.draft(ctx, tx, caller, current, order)
	if err != nil {
		return nil, err
	}
	if d.ByPullRequest {
		return d.propose(ctx)
	}
	return d.queue(ctx)
}

// Try is Submit without the storing. It also asks the gate what that can tell without a plan, so it refuses what the
// run would be sure to fail of. Even with a refusal, the draft has the resource that bears the name.
func (s *Desk) Try(ctx context.Context, caller resource.Caller, order Order) (tried Draft, err error) {
	ctx = audit.Forecast(ctx)
	order.Request, err = order.Normalize()
	if err != nil {
		return tried, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tried.Current, err = tx.LockName(ctx, order.Name)
		if err != nil {
			return err
		}
		d, err := s.draft(ctx, tx, caller, tried.Current, order)
		if err != nil {
			return err
		}
		if err := d.rehearse(ctx); err != nil {
			return err
		}
		run := NewRun(ctx, caller, d.Current, d.Wanted, d.Order)
		verdict, err := s.Judge.Forecast(ctx, tx.Queries, run, d.Current, d.Wanted)
		tried = d.Draft
		tried.Reviews, tried.Open = verdict.Reviews, verdict.Open
		tried.Warnings = append(tried.Warnings, order.Unused(d.Wanted)...)
		return err
	})
	return tried, err
}

// Start queues a normalised order for a resource that the transaction has locked. It opens no pull request.
func (s *Desk) Start(
	ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order,
) (*resource.Submission, error) {
	d, err := s.draft(ctx, tx, caller, current, order)
	if err != nil {
		return nil, err
	}
	if d.ByPullRequest {
		return nil, reviewRequired(current)
	}
	return d.queue(ctx)
}

// StartBriefed is Start for a run that must know something of the drift behind it.
func (s *Desk) StartBriefed(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, order Order, brief resource.Brief,
) (*resource.Submission, error) {
	accepted, err := s.Start(ctx, tx, caller, res, order)
	if err != nil {
		return nil, err
	}
	brief.RunID = accepted.Run.ID
	accepted.Resource.Watch.Brief = brief
	return accepted, tx.SaveResource(ctx, accepted.Resource)
}

// queue stores a draft: the resource, its revision, the run and the entry in the audit record.
func (d *drafter) queue(ctx context.Context) (*resource.Submission, error) {
	if d.Wanted.Retired() {
		return d.alreadyGone(ctx)
	}
	err := d.storeRevision(ctx)
	if err != nil {
		return nil, err
	}
	if d.Order.Action == resource.Adopt {
		d.Warnings, err = d.keepState(ctx)
		if err != nil {
			return nil, err
		}
	}
	run := NewRun(ctx, d.caller, d.comparable(), d.Wanted, d.Order)
	if err := errors.Join(d.nameVersions(ctx, run), d.nameSnapshot(ctx, run)); err != nil {
		return nil, err
	}
	d.Order.Place.mark(run)
	detail := d.describe(run)
	res, err := d.accept(ctx, run)
	if err != nil {
		return nil, err
	}
	if err := d.tx.InsertRun(ctx, run, d.Wanted); err != nil {
		return nil, err
	}
	if err := d.Ledger.Save(ctx, d.tx, res, run); err != nil {
		return nil, err
	}
	if err := d.lead(ctx, res, run); err != nil {
		return nil, err
	}
	accepted := &resource.Submission{Resource: res, Run: run, Warnings: d.Warnings}
	if d.caller.User == resource.System && run.Background || d.Order.Place.Early {
		return accepted, nil
	}
	return accepted, d.audit(ctx, run, detail)
}

// storeRevision makes room for the run, and numbers the Spec that is wanted. An unchanged Spec keeps its number.
func (d *drafter) storeRevision(ctx context.Context) (err error) {
	current, wanted := cmp.Or(d.Current, d.reserved), d.Wanted
	if current == nil {
		err = d.tx.InsertResource(ctx, wanted)
	} else {
		err = d.Ledger.MakeWay(ctx, d.tx, current, d.Order.Action)
		wanted.Status, wanted.Revision = current.Status, current.Revision
	}
	if err != nil || wanted.Revision > 0 && current.Equal(wanted.Spec) {
		return err
	}
	wanted.Revision, err = d.tx.AddRevision(ctx, wanted.ID, wanted.Spec, d.caller.User)
	return err
}

// accept returns the resource to store with a new run. A Spec waits for its run, unless nothing exists that was made
// from another. Expiry and schedule show at once, unless the run is sure to be held.
func (d *drafter) accept(ctx context.Context, run *resource.Run) (*resource.Resource, error) {
	current, wanted := d.Current, d.Wanted
	switch {
	case run.Background && current == nil:
		return d.reserve(ctx)
	case run.Background:
		return current, nil
	case current == nil || !current.Exists():
		return new(*wanted), nil
	case run.Timing == nil:
		return current, nil
	}
	verdict, err := d.Judge.Forecast(ctx, d.tx.Queries, run, current, wanted)
	if err != nil && !resource.IsFinal(err) {
		return nil, err
	}
	run.Timing.Deferred = err != nil || verdict.Approval != nil
	if !run.Timing.Deferred {
		d.tx.Present(verdict.Pass)
		run.Timing.Replaced = new(current.Clock())
		current.SetClock(wanted.Clock())
	}
	return current, nil
}

// alreadyGone answers the destroy of a create that was abandoned, with a run that has nothing to do.
func (d *drafter) alreadyGone(ctx context.Context) (*resource.Submission, error) {
	res := d.Wanted
	run, now := NewRun(ctx, d.caller, res, res, d.Order), resource.Now()
	err := errors.Join(run.Claim(now), run.Finish(resource.RunSucceeded, nil, now), d.tx.InsertRun(ctx, run, res))
	if err != nil {
		return nil, err
	}
	if err := d.audit(ctx, run, "it was never created"); err != nil {
		return nil, err
	}
	return &resource.Submission{Resource: res, Run: run}, d.Ledger.Audit.Run(ctx, d.tx, run)
}

func (d *drafter) audit(ctx context.Context, run *resource.Run, detail string) error {
	return d.tx.Audit(ctx, d.caller, resource.AuditEntry{Action: "request." + string(run.Action), Detail: detail}.About(run))
}

// CodeKeyReused means that the key came with another request before. Next step: use a new key.
const CodeKeyReused = "idempotency_key_reused"

// KeyReused is the refusal with that code.
func KeyReused() error {
	return resource.Errorf(CodeKeyReused, "This Idempotency-Key was used for a different request.").
		WithHint("Use a new key.")
}

// Fingerprint returns the hash of a caller's idempotency key, and that of the request which came with it. The key itself
// is not stored, so the second cannot be used to guess a sensitive input.
func Fingerprint(caller resource.Caller, key string, asked any) (hash, fingerprint []byte, _ error) {
	sum, mac := sha256.Sum256([]byte(caller.User+"\x00"+key)), hmac.New(sha256.New, []byte(key))
	err := json.NewEncoder(mac).Encode(asked)
	return sum[:], mac.Sum(nil), err
}

// Once calls submit unless the order's key has been used, in which case it returns the first answer's run.
func (s *Desk) Once(
	ctx context.Context, tx *store.Tx, caller resource.Caller, order Order, submit func() (*resource.Submission, error),
) (*resource.Submission, error) {
	if order.Key == "" {
		return submit()
	}
	key, fingerprint, err := Fingerprint(caller, order.Key, order.Request)
	if err != nil {
		return nil, err
	}
	stored, runID, err := tx.Replay(ctx, key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		accepted, err := submit()
		if err != nil {
			return nil, err
		}
		return accepted, tx.Remember(ctx, key, fingerprint, accepted.Run.ID)
	case err != nil:
		return nil, err
	case !hmac.Equal(stored, fingerprint):
		return nil, KeyReused()
	}
	res, run, err := tx.LockRun(ctx, runID)
	return &resource.Submission{Resource: res, Run: run}, err
}
