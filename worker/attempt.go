package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
	"github.com/rigger/rigger/worker/internal/runlog"
)

// attempt is one try at a run, from its claim to its outcome. What its steps find is theirs: see steps.go.
type attempt struct {
	*Worker
	work.Claim
	tenure   *lease.Tenure
	runLog   *runlog.Log
	timeline timeline
	log      *slog.Logger
	cloud    cloud.Cloud
	dialect  *cloud.Dialect
	// authorized ends, by lapse, when the credentials are about to run out.
	authorized context.Context
	lapse      context.CancelCauseFunc

	// shown is the plan that the run shows, and began says whether any attempt has begun to apply it.
	shown *resource.Plan
	began bool
	// judged is what the gate was last asked.
	judged work.Proposal
	// progress is that of the run's operation. It is nil until an attempt has begun it.
	progress *resource.Progress
	// secretInputs are the distinctive texts in the sensitive inputs of every revision that the attempt has laid out.
	secretInputs []string
	// held are the resource's providers as the attempt found them, and versions those that it runs.
	held, versions resource.Providers
	// opened is the bench, once there is one. It outlasts the steps, so that what they leave can be put right.
	opened   *bench
	cleanups []func() error
}

// execute makes one attempt at a run that was asked for at a given time, and records how it ended.
func (w *Worker) execute(claim work.Claim, asked time.Time) {
	run, vendor := claim.Run, w.clouds.Of(claim.Resource.Vendor())
	log := w.log.With("run_id", run.ID, "resource", run.ResourceName, "action", run.Action, "attempt", run.Attempt)
	a := &attempt{
		Worker: w, Claim: claim, log: log, cloud: vendor, dialect: vendor.Dialect(),
		tenure: lease.Keep(w.working, w.control, claim, asked, log),
		runLog: runlog.New(w.control, claim),
		shown:  run.Plan, began: run.AppliedAt != nil, progress: run.Options.Progress,
	}
	a.authorized, a.lapse = context.WithCancelCause(context.Background())
	defer a.tenure.Release()
	defer a.runLog.Close()
	activeRuns.Inc()
	defer activeRuns.Dec()
	if run.Attempt == 1 {
		queueWait.Observe(run.StartedAt.Sub(run.CreatedAt).Seconds())
	}
	log.Info("attempt started")
	if claim.TakenOver {
		takeovers.Inc()
		a.runLog.Warnf("The worker of attempt %d fell silent. This is attempt %d.", run.Attempt-1, run.Attempt)
	}

	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": run.Trace})
	_, span := tracer.Start(parent, "run "+string(run.Action), trace.WithAttributes(
		attribute.String("rigger.run_id", run.ID),
		attribute.String("rigger.resource", run.ResourceName),
		attribute.Int("rigger.attempt", run.Attempt)))
	defer span.End()

	outcome, err := a.windUp(a.takeSteps(span))
	end := a.conclude(outcome, err)
	attempts.WithLabelValues(string(run.Action), end).Inc()
	log.Info("attempt ended", "outcome", end, "error", a.runLog.Secrets.Hide(fmt.Sprint(err)))
}

var tracer = otel.Tracer("rigger/worker")

// takeSteps returns the action's result, or the approval that it must wait for.
func (a *attempt) takeSteps(span trace.Span) (work.Outcome, error) {
	if a.Run.Action.Retires() && !a.Resource.Exists() {
		// Nothing was ever made, so the name can be freed even while the cloud or Vault is the trouble.
		return work.Outcome{}, nil
	}
	deadlines := map[phase]time.Time{}
	c := &course{attempt: a, take: func(s step, task func(context.Context) error) error {
		ctx, cancel := a.limit(s, deadlines)
		defer cancel()
		return a.take(trace.ContextWithSpan(ctx, span), s, task)
	}}
	result := actions[a.Run.Action](c)
	wait, waits := errors.AsType[mustWait](c.err)
	if waits {
		return work.Outcome{Approval: wait.approval}, nil
	}
	return work.Outcome{Result: result}, c.err
}

func (a *attempt) take(ctx context.Context, s step, task func(context.Context) error) error {
	ctx, span := tracer.Start(ctx, s.name)
	defer span.End()
	began := time.Now()
	err := a.enter(ctx, s.name)
	if err == nil {
		a.log.Debug("step begun", "step", s.name)
		err = a.reconsider(ctx, a.unpanicked(ctx, task))
		a.log.Debug("step ended", "step", s.name)
	}
	stepSeconds.WithLabelValues(s.name).Observe(time.Since(began).Seconds())
	if err == nil || errors.As(err, new(mustWait)) {
		return err
	}
	span.SetStatus(codes.Error, resource.CodeOf(err))
	if !a.tenure.Safe() {
		return cmp.Or(context.Cause(a.tenure.Held), lease.ErrLapsed)
	}
	// What stopped the step says more than how it stopped, except at a deadline, where Terraform may know the cause.
	cause := context.Cause(ctx)
	if cause != nil && (resource.CodeOf(cause) == "" || resource.CodeOf(err) == "") {
		return cause
	}
	return err
}

// reconsider spares a run two refusals: the cloud's of a call that was repeated, and the sentry's for want of a
// consent. A run in the background cannot wait for that, so it fails.
func (a *attempt) reconsider(ctx context.Context, cause error) error {
	b := a.opened
	if cause == nil || b == nil || b.session == nil {
		return cause
	}
	if resource.CodeOf(cause) != resource.CodeUnconsented || a.Run.Background {
		return b.recovery().Excuse(ctx, cause)
	}
	if err := a.tenure.AwaitRepository(ctx); err != nil {
		return err
	}
	approval, err := b.sentry.Awaited(ctx)
	if err != nil {
		return err
	}
	return mustWait{approval}
}

// unpanicked fails the run if a task panics. Its lease would otherwise run out, and each next attempt meet the same.
func (a *attempt) unpanicked(ctx context.Context, task func(context.Context) error) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			a.log.Error("a step panicked", "cause", a.runLog.Secrets.Hide(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			err = a.explain(errors.New("a panic"))
		}
	}()
	return task(ctx)
}
