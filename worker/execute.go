package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

var tracer = otel.Tracer("rigger/worker")

// job is one attempt at a run, with what its steps hand to each other.
type job struct {
	*Worker
	attempt *attempt
	lease   work.Lease
	run     *resource.Run
	tenure  *tenure
	runLog  *runLog
	sentry  *sentry
	log     *slog.Logger
	cloud   cloud.Cloud
	dialect *cloud.Dialect

	// ahead is set while the run is not known to have its repository.
	ahead bool

	blueprint *blueprint.Blueprint
	state     *stateKeeper
	backend   terraform.Backend
	workspace Workspace
	session   cloud.Session
	// writable is set once the credentials in use can change things.
	writable bool
	planned  *terraform.PlanResult
	// imports maps the addresses that an adoption takes in to their ids.
	imports map[string]string
	// unlabelled opens workspaces whose provider sets none of Rigger's labels.
	unlabelled bool
	// grown are the disks that the plan leaves larger than their inputs, as drift.
	grown []resource.Change
	// spared is the drift that a narrow run leaves.
	spared []resource.Change
	// foreign are the addresses at which a check found another resource's objects.
	foreign []string
	// reverts is the access that the run puts back beside Terraform, by instance id.
	reverts map[string]resource.Access
	// restarted is set once an instance has been restarted to put it back.
	restarted bool
	// approval is set when the run must wait for a person.
	approval *resource.Approval
	result   work.Result
	// left and note are for the outcome of a run that ends early.
	left     *work.Aftermath
	note     *resource.Error
	cleanups []func() error
}

// execute makes one attempt and records how it ended.
func (w *Worker) execute(attempt *attempt, asked time.Time) {
	run := attempt.Run
	j := &job{
		Worker: w, attempt: attempt, lease: attempt.Lease, run: run,
		tenure: w.keepLease(attempt, asked), ahead: run.AwaitsRepository(attempt.Resource),
		log: w.log.With("run_id", run.ID, "resource", run.ResourceName, "action", run.Action, "attempt", run.Attempt),
	}
	defer j.tenure.release()
	j.cloud = w.clouds.Of(attempt.Resource.Vendor())
	j.dialect, j.sentry = j.cloud.Dialect(), newSentry(j)
	j.runLog = newRunLog(w.control, attempt.Claim)
	defer j.runLog.abandon()
	activeRuns.Inc()
	defer activeRuns.Dec()
	if run.Attempt == 1 {
		queueWait.Observe(run.StartedAt.Sub(run.CreatedAt).Seconds())
	}
	j.log.Info("attempt started")

	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": run.Trace})
	_, span := tracer.Start(parent, "run "+string(run.Action), trace.WithAttributes(
		attribute.String("rigger.run_id", run.ID), attribute.String("rigger.resource", run.ResourceName), attribute.Int("rigger.attempt", run.Attempt)))
	defer span.End()

	err := j.fallBack(j.takeSteps(span))
	if resource.IsFinal(err) {
		err = cmp.Or(j.awaitRepository(j.tenure.wanted), err)
	}
	if j.state != nil {
		err = errors.Join(err, j.state.secure(j.workspace))
	}
	if j.attempt.Began && (j.approval != nil || errors.Is(err, work.ErrCancelled) || j.failsWith(err)) {
		j.lookBack()
	}
	for _, cleanup := range slices.Backward(j.cleanups) {
		if err := cleanup(); err != nil {
			j.log.Warn("cleaning up", "error", err)
		}
	}
	outcome := j.conclude(err)
	attempts.WithLabelValues(string(run.Action), outcome).Inc()
	j.log.Info("attempt ended", "outcome", outcome, "error", j.runLog.secrets.Hide(fmt.Sprint(err)))
}

func (j *job) takeSteps(span trace.Span) error {
	if j.attempt.TakenOver {
		takeovers.Inc()
		j.runLog.warnf("The worker of attempt %d fell silent. This is attempt %d.", j.run.Attempt-1, j.run.Attempt)
	}
	deadlines := map[phase]time.Time{}
	for _, step := range stepsFor(j.run.Action, j.attempt.Resource) {
		ctx, limit := j.tenure.wanted, j.config.Worker.PlanTimeout
		if step.phase == changing {
			limit = j.config.Worker.ApplyTimeout
		}
		if step.committed {
			ctx = j.tenure.working
		}
		if deadlines[step.phase].IsZero() {
			deadlines[step.phase] = time.Now().Add(limit)
		}
		timeout := resource.Errorf(terraform.CodeTimeout, "The %s step did not end within %s.", step.name, resource.FormatDuration(limit)).
			WithHint("Read the log for what it waited on, then retry.")
		ctx, cancel := context.WithDeadlineCause(trace.ContextWithSpan(ctx, span), deadlines[step.phase], timeout)
		err := j.take(ctx, step)
		cancel()
		if err != nil || j.approval != nil {
			return err
		}
	}
	return nil
}

func (j *job) take(ctx context.Context, step step) error {
	ctx, span := tracer.Start(ctx, step.name)
	defer span.End()
	j.runLog.enter(step.name)
	began := time.Now()
	err := j.control.Enter(ctx, j.lease, step.name)
	if err == nil {
		j.log.Debug("step begun", "step", step.name)
		err = j.sentry.awaitConsent(ctx, j.excuseRepeat(ctx, step.do(j, ctx)))
		j.log.Debug("step ended", "step", step.name)
	}
	stepSeconds.WithLabelValues(step.name).Observe(time.Since(began).Seconds())
	if err == nil {
		return nil
	}
	span.SetStatus(codes.Error, resource.CodeOf(err))
	if !j.tenure.safe() {
		return cmp.Or(context.Cause(j.tenure.held), errLeaseLapsed)
	}
	// What stopped the step explains more than how it stopped, except at a deadline, where Terraform may know the cause.
	if cause := context.Cause(ctx); cause != nil && (resource.CodeOf(cause) == "" || resource.CodeOf(err) == "") {
		return cause
	}
	return err
}

// conclude gives the run up, in the way that err calls for, and names that outcome.
func (j *job) conclude(err error) string {
	const lost = "lost"
	outcome := work.Outcome{Left: j.left, Note: j.note}
	switch {
	case errors.Is(err, work.ErrLeaseLost):
		j.runLog.abandon()
		return lost
	case err == nil && j.approval != nil:
		j.runLog.infof("Waiting for a %s. %s", j.approval.Kind, strings.Join(j.approval.Reasons, " "))
		outcome.End, outcome.Approval = work.Held, j.approval
	case err == nil:
		j.runLog.infof("The %s succeeded.", j.run.Action)
		j.result.Reads = j.sentry.readPermits()
		outcome.End, outcome.Result = work.Succeeded, j.result
	case errors.Is(err, work.ErrCancelled):
		j.runLog.warnf("The run was cancelled.")
		outcome.End = work.Cancelled
	case j.failsWith(err):
		outcome.End, outcome.Cause = work.Failed, j.explain(err)
		j.runLog.add(resource.LevelError, outcome.Cause.Error())
	default:
		outcome.End, outcome.Wait = work.Requeued, periodic.Patient.After(j.run.Attempt)
		j.runLog.warnf("%s Trying again in %s.", j.explain(err).Message, outcome.Wait)
	}
	finish := func(ctx context.Context) error { return j.control.Finish(ctx, j.lease, outcome) }
	// The log goes first, so that whoever sees the run end has seen all of it.
	if j.persist(j.runLog.close) != nil || j.persist(finish) != nil {
		return lost
	}
	return string(outcome.End)
}

// failsWith reports whether an error ends the run, and not just the attempt.
func (j *job) failsWith(err error) bool {
	return err != nil && !j.ahead && (resource.IsFinal(err) || j.outOfPatience() && !errors.Is(err, errShutdown))
}

func (j *job) outOfPatience() bool {
	since := *j.run.StartedAt
	if approval := j.run.Approval; approval != nil && approval.DecidedAt != nil {
		since = *approval.DecidedAt
	}
	return time.Since(since) > j.config.Worker.RetryFor
}

// explain returns err as people may see it. An unclassified error can name hosts and users, so it stays in the
// worker's own log.
func (j *job) explain(err error) *resource.Error {
	if known, ok := errors.AsType[*resource.Error](err); ok {
		return j.masked(known)
	}
	for _, plain := range []error{errShutdown, errLeaseLapsed} {
		if errors.Is(err, plain) {
			return resource.Errorf(resource.CodeUnavailable, "The attempt was interrupted: %s.", plain).WithHint("Retry the run.")
		}
	}
	hint := fmt.Sprintf("The platform team can find the details in the worker's log under run %s.", j.run.ID)
	if errors.Is(err, work.ErrUnreachable) {
		return resource.Errorf(resource.CodeUnavailable, "Rigger's database did not answer.").WithHint("%s", hint)
	}
	return resource.Errorf(resource.CodeInternal, "The worker met an unexpected fault.").WithHint("%s", hint)
}

// persist repeats a write that must not be lost until it succeeds or is fenced off. It outlasts an outage of the
// database for as long as the worker lives.
func (w *Worker) persist(write func(context.Context) error) error {
	for {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(w.working), 15*time.Second)
		err := write(ctx)
		cancel()
		if err == nil || errors.Is(err, work.ErrLeaseLost) {
			return err
		}
		// A database that answers and refuses will go on refusing. The lease then runs out and the run is taken up afresh.
		if resource.IsFinal(err) || errors.Is(err, work.ErrRefused) || periodic.Sleep(w.working, 250*time.Millisecond) != nil {
			w.log.Error("a write was given up", "error", err)
			return err
		}
	}
}
