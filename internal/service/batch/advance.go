package batch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/store"
)

const (
	batchesAtOnce = 4
	// busyPause and idlePause space the passes that no job asks for. They find what gives no news: a resource that has
	// become free, a question that has expired, a job that was lost.
	busyPause = 2 * time.Second
	idlePause = 15 * time.Second
)

// Run works the queue of batches until ctx ends. A job that the shutdown cuts off is dispatched again.
func (e *Engine) Run(ctx context.Context, log *slog.Logger) error {
	jobs := river.NewWorkers()
	river.AddWorker(jobs, river.WorkFunc(func(ctx context.Context, job *river.Job[store.BatchJob]) error {
		if err := e.Advance(ctx, job.Args.ID); err != nil && ctx.Err() == nil {
			log.Warn("a batch could not move on", "batch", job.Args.ID, "error", err)
		}
		return nil
	}))
	queue, err := e.Store.Consumer(jobs, map[string]int{store.BatchQueue: batchesAtOnce}, false, log)
	if err != nil {
		return err
	}
	if err := queue.Start(ctx); err != nil {
		return fmt.Errorf("joining the queue: %w", err)
	}
	periodic.Run(ctx, log, periodic.Task{Name: "redispatch batches", Every: time.Second, Pass: e.Store.RedispatchBatches})
	<-queue.Stopped()
	return nil
}

// Advance takes a batch as far as it can go. It goes by what the database says now, so calls may be lost, repeated or
// made at once.
func (e *Engine) Advance(ctx context.Context, id string) error {
	tried := map[string]bool{}
	for nth := 1; ; nth++ {
		var last *pass
		err := e.Store.InTx(ctx, func(tx *store.Tx) error {
			return e.within(ctx, tx, id, func(p *pass) error {
				last, p.tried, p.nth = p, tried, nth
				return nil
			})
		})
		if err != nil {
			return err
		}
		if !last.unfinished {
			return e.openPullRequests(ctx, last.batch)
		}
	}
}

// pass is one transaction's work on a locked batch.
type pass struct {
	*Engine
	tx    *store.Tx
	batch *resource.Batch
	// lead is nil unless a stack's run leads the batch.
	lead *Lead
	// stored is the batch as the pass found it. It is empty on arrival.
	stored snapshot
	// answer is the decision on the last run that has stopped waiting, if this pass has seen one.
	answer *resource.Approval
	// held has the names that it has locked. It is unfinished if it has left items to the next pass.
	held       map[string]bool
	unfinished bool
	// tried has the items whose resources were busy, in this pass or in those that it goes on from.
	tried map[string]bool
	// nth counts the passes of one Advance. It is 0 in a request's transaction, which leaves the next pass to a job.
	nth int
}

// within locks a batch, lets change act on it if that is given, and advances it.
func (e *Engine) within(ctx context.Context, tx *store.Tx, id string, change func(*pass) error) error {
	runID, err := tx.BatchLeader(ctx, id)
	if err != nil {
		return store.Missing(err, "batch", id)
	}
	p := &pass{Engine: e, tx: tx, tried: map[string]bool{}}
	if runID != "" {
		p.lead = &Lead{}
		p.lead.Stack, p.lead.Run, err = tx.LockRun(ctx, runID)
		if err != nil {
			return err
		}
	}
	p.batch, err = tx.LockBatch(ctx, id)
	if err != nil {
		return err
	}
	if p.lead != nil {
		p.lead.Batch = p.batch
	}
	p.stored = snapshotOf(p.batch)
	if change != nil {
		if err := change(p); err != nil {
			return err
		}
	}
	return p.advance(ctx)
}

func (p *pass) advance(ctx context.Context) error {
	b := p.batch
	if b.FinishedAt != nil {
		return nil
	}
	steps := []func(context.Context) error{
		p.heedEnds, p.observe, p.heedVersions, p.plan, p.weigh, p.begin, p.takeTurns, p.windUp,
	}
	for _, step := range steps {
		if b.Status.Finished() || p.unfinished {
			break
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	if p.unfinished && p.nth == 0 {
		if err := p.tx.Enqueue(ctx, store.BatchJob{ID: b.ID}); err != nil {
			return err
		}
	}
	p.sumUp()
	if p.lead != nil && !p.lead.Run.Status.Finished() {
		if err := p.Leader.Follow(ctx, p.tx, *p.lead, p.stored.moved(b)); err != nil {
			return err
		}
	}
	// A stack's run may have a secret to deliver first, and is followed until then.
	if b.Status.Finished() && (p.lead == nil || p.lead.Run.Status.Finished()) {
		b.FinishedAt = new(resource.Now())
	}
	return p.save(ctx)
}

// heedEnds ends a batch whose run was ended or cancelled, whose token was revoked, or whose question has expired.
func (p *pass) heedEnds(ctx context.Context) error {
	b := p.batch
	if p.lead != nil && (p.lead.Run.Status.Finished() || p.lead.Run.CancelledBy != "") {
		p.cancel(cmp.Or(p.lead.Run.CancelledBy, resource.System), p.lead.Run.CancelComment, p.lead.Run.Error)
	}
	for _, approval := range []*resource.Approval{b.Confirmation, b.Review} {
		if approval.Open() && !resource.Now().Before(approval.ExpiresAt) {
			p.end(resource.BatchFailed, resource.PlanExpired().WithHint("Ask again, for fresh plans."))
		}
	}
	if b.TokenID == "" {
		return nil
	}
	revoked, err := p.tx.Revoked(ctx, b.TokenID)
	if revoked {
		p.end(resource.BatchFailed, resource.Errorf(resource.CodeUnauthenticated,
			"The token with which the batch was asked for has been revoked, so it starts nothing more."))
	}
	return err
}

// end has the batch start nothing more. The first cause holds.
func (p *pass) end(status resource.BatchStatus, cause *resource.Error) {
	if p.batch.Ending == "" {
		p.batch.Ending, p.batch.Error = status, cause
	}
}

// cancel is end that also stops the runs. cause may be nil.
func (p *pass) cancel(by, comment string, cause *resource.Error) {
	if p.batch.CancelledBy == "" {
		p.batch.CancelledBy, p.batch.CancelComment = by, comment
	}
	p.end(resource.BatchCancelled, cause)
}

// halted reports whether nothing new may start.
func (p *pass) halted() bool {
	b := p.batch
	return b.Ending != "" || b.PausedBy != "" || !b.KeepGoing && b.Any(resource.ItemStatus.Broken)
}

// attempt takes a step for one item. If the step is refused, nothing of it is stored, and the item fails. It only waits
// if its resource is busy.
func (p *pass) attempt(ctx context.Context, item *resource.BatchItem, step func() error) error {
	before := *item
	item.Note = ""
	err := p.tx.Attempt(ctx, step)
	refusal := refusalOf(err)
	if refusal == nil {
		return err
	}
	*item = before
	p.Ledger.Audit.DeniedIn(ctx, p.tx, audit.Attempt{
		Caller: *p.batch.Caller, Action: string(item.Action), Resource: item.Name, BatchID: p.batch.ID,
		Scopes: []resource.Scope{item.Holder(), {Owner: item.Owner, Environment: item.Environment}}, HasSecrets: item.HasSecrets,
	}, err)
	if refusal.Code == resource.CodeRunActive && p.batch.Kind != resource.BatchAdopt {
		item.Note, p.tried[item.Name] = refusal.Message, true
	} else {
		item.Status, item.Error, item.Note = resource.ItemFailed, refusal, ""
	}
	return nil
}
