package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const (
	// Patience bounds one try at a stack's secret.
	Patience = time.Minute
	// askAgain is how long a job has before it is taken for lost, or for failed.
	askAgain = 10 * time.Second
)

// errOver says that the run which asked for a delivery no longer waits for it.
var errOver = errors.New("the run no longer waits for its delivery")

// Await reports whether Vault is as a stack's run wants it, and otherwise asks a worker to see to that. Call it, with
// both locked, once the members are done and again until it says so. The worker then has the run's batch advanced.
// With a failure, the run must fail.
func (s *Courier) Await(
	ctx context.Context, tx *store.Tx, stack *resource.Resource, run *resource.Run,
) (done bool, failure *resource.Error, _ error) {
	errand, now := &stack.Watch.Delivery, resource.Now()
	switch {
	case errand.RunID != run.ID:
		needed, err := s.needed(ctx, tx.Queries, stack, run)
		if err != nil || !needed {
			return err == nil, nil, err
		}
		*errand = resource.Errand{RunID: run.ID, Since: now}
		run.Enter("deliver", now)
		if err := tx.SaveRun(ctx, run); err != nil {
			return false, nil, err
		}
	case errand.Done:
		return true, errand.Error, nil
	case now.Sub(errand.AskedAt) < askAgain:
		return false, nil, nil
	}
	queued, err := tx.DeliveryQueued(ctx, run.ID)
	if err != nil || queued {
		return false, nil, err
	}
	errand.AskedAt = now
	return false, nil, errors.Join(tx.SaveResource(ctx, stack), tx.Enqueue(ctx, store.DeliveryJob{RunID: run.ID}))
}

// needed reports whether a run has a secret to write or to remove. A release leaves it, and the members' own runs see
// to what a stop or a start changes.
func (s *Courier) needed(ctx context.Context, q store.Queries, stack *resource.Resource, run *resource.Run) (bool, error) {
	if run.Action != resource.Apply && run.Action != resource.Destroy {
		return false, nil
	}
	wanted, err := s.Ledger.At(ctx, q, stack, run.Revision)
	if err != nil {
		return false, err
	}
	places, err := q.Secrets(ctx, stack.ID)
	return len(places) > 0 || s.Place(run, wanted).Path != "", err
}

// exclusively makes all who write a stack's secret take turns.
func (s *Courier) exclusively(ctx context.Context, stack string, fn func(context.Context) error) error {
	return s.Store.Exclusive(ctx, "delivery:"+stack, Patience, fn)
}

// Serve makes one try at the delivery that a stack's run waits for, if it still does. It returns a fault that may pass,
// after which Await asks again.
func (s *Courier) Serve(ctx context.Context, runID string) error {
	run, err := s.Store.Run(ctx, runID)
	if err != nil {
		return err
	}
	err = s.exclusively(ctx, run.ResourceName, func(ctx context.Context) error { return s.serve(ctx, run) })
	if errors.Is(err, errOver) {
		return nil
	}
	return err
}

func (s *Courier) serve(ctx context.Context, run *resource.Run) error {
	var stack *resource.Resource
	fence := func(fn func(*store.Tx) error) error {
		return s.Store.InTx(ctx, func(tx *store.Tx) error {
			res, now, err := tx.LockRun(ctx, run.ID)
			if err != nil {
				return err
			}
			if now.Status.Finished() || res.Watch.Delivery.RunID != run.ID || res.Watch.Delivery.Done {
				return errOver
			}
			stack = res
			return fn(tx)
		})
	}
	if err := fence(holds); err != nil {
		return err
	}
	written, fault := s.deliverStack(ctx, fence, stack, run)
	passing := fault != nil && !resource.IsFinal(fault)
	if passing && resource.Now().Sub(stack.Watch.Delivery.Since) < s.Config.Worker.RetryFor {
		return fault
	}
	// Without the fence: what Vault holds is recorded even if the run has been cancelled meanwhile.
	_, err := s.Ledger.WithResource(ctx, stack.ID, func(tx *store.Tx, res *resource.Resource) error {
		if fault == nil || written != nil {
			res.Delivered = written
		}
		if res.Watch.Delivery.RunID == run.ID {
			res.Watch.Delivery.Done, res.Watch.Delivery.Error = true, undelivered(run, fault)
		}
		return errors.Join(tx.SaveResource(ctx, res), tx.Enqueue(ctx, store.BatchJob{ID: run.LeadsBatchID}))
	})
	return err
}

func (s *Courier) deliverStack(
	ctx context.Context, fence Fence, stack *resource.Resource, run *resource.Run,
) (*resource.Delivered, error) {
	wanted, err := s.Ledger.At(ctx, s.Store.Queries, stack, run.Revision)
	if err != nil {
		return nil, err
	}
	var outputs map[string]any
	place := s.Place(run, wanted)
	if place.Path != "" {
		outputs, err = s.outputsOf(ctx, wanted)
		if err != nil {
			return nil, err
		}
		if err := s.Claim(ctx, fence, wanted, place); err != nil {
			return nil, err
		}
	}
	_, written, err := s.Deliver(ctx, fence, stack, place, outputs)
	return written, err
}

func (s *Courier) outputsOf(ctx context.Context, stack *resource.Resource) (map[string]any, error) {
	bp, err := s.Catalog.Blueprint(ctx, stack.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	outputs, err := s.Secrets.StackOutputs(ctx, s.Store.Queries, stack, bp)
	return outputs.Values(), err
}

// undelivered words the failure of a run whose members are done, or returns nil.
func undelivered(run *resource.Run, fault error) *resource.Error {
	if fault == nil {
		return nil
	}
	failure, known := errors.AsType[*resource.Error](fault)
	if !known {
		failure = resource.Errorf(resource.CodeUnavailable, "The delivery did not finish in time.")
	}
	state := "written to"
	if run.Action.Retires() {
		state = "removed from"
	}
	worded := resource.Errorf(failure.Code, "The members of %s are done, but its secret was not %s Vault. %s",
		run.ResourceName, state, failure.Message).At(failure.Field)
	if failure.Hint == "" {
		return worded.WithHint("Retry the run.")
	}
	return worded.WithHint("%s", failure.Hint)
}
