package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// maxLiveItems keeps the live view within a small terminal.
const maxLiveItems = 8

const usualQuestion = "Apply these plans?"

// batchWatcher shows one batch, and remembers how much of it has been shown.
type batchWatcher struct {
	*app
	batch *client.Batch
	// question is what a person is first asked to confirm.
	question string
	// whenPlanned, if set, is called once all the plans are made and shown.
	whenPlanned func()
	// showPlans writes each plan as it is made. Without it plans are shown only before a question.
	showPlans bool
	// leavesWaits keeps the questions from a person who is not there to decide on this batch.
	leavesWaits bool
	// label names an item in a line of progress.
	label func(client.BatchItem) string

	statuses map[string]client.ItemStatus
	// plans has the latest whole plan that was read of each item, and shown the keys of all that were written.
	plans map[string]*client.Plan
	shown map[string]bool
	// told is the last wait that was announced.
	told     string
	stranded strandedNotice
}

// watchBatch returns a watcher that reports what happens from now on.
func (a *app) watchBatch(batch *client.Batch) *batchWatcher {
	w := &batchWatcher{
		app: a, batch: batch, question: usualQuestion,
		label:    func(item client.BatchItem) string { return item.Name },
		statuses: map[string]client.ItemStatus{}, plans: map[string]*client.Plan{}, shown: map[string]bool{},
	}
	for _, item := range batch.Items {
		w.statuses[item.Name] = item.Status
	}
	return w
}

// startBatch posts a batch, and returns a watcher that reports all of it.
func (a *app) startBatch(ctx context.Context, request client.BatchRequest) (*batchWatcher, error) {
	batch, err := a.api.SubmitBatch(ctx, request)
	if err != nil {
		return nil, err
	}
	w := a.watchBatch(batch)
	w.showPlans = true
	clear(w.statuses)
	for _, item := range batch.Items {
		for _, warning := range item.Warnings {
			a.log.say(yellow, "%s: %s", item.Name, warning)
		}
	}
	return w, nil
}

// conclude follows the batch, unless --no-wait is set, and writes its outcome.
func (w *batchWatcher) conclude(ctx context.Context) error {
	if err := w.settle(ctx); err != nil {
		return err
	}
	return w.outcome(w.batch, func() { w.out.items(w.batch) })
}

// outcome writes the command's result, and returns the exit that the batch calls for.
func (w *batchWatcher) outcome(result any, describe func()) error {
	if w.noWait && !w.batch.Status.Finished() {
		w.log.say(dim, "Follow it with: rigger batch follow %s", w.batch.ID)
		return w.result(result, func() { w.out.say(plain, "%s", w.batch.ID) })
	}
	if w.noWait {
		describe = func() { w.out.say(plain, "%s", w.batch.ID) }
	}
	_ = w.result(result, describe)
	return batchVerdict(w.batch)
}

// settle follows the batch unless --no-wait is set. Even then, it stays for a question that it has undertaken to ask.
func (w *batchWatcher) settle(ctx context.Context) error {
	if w.noWait && !w.owesQuestion() {
		return nil
	}
	w.log.say(bold, "%s: batch %s", w.batch.Title, w.batch.ID)
	return w.follow(ctx)
}

func (w *batchWatcher) owesQuestion() bool {
	return w.batch.Preview && !w.batch.Status.Finished() && w.mayAsk() && unconfirmed(w.batch)
}

func (w *batchWatcher) mayAsk() bool { return w.interactive && !w.yes && !w.leavesWaits }

// follow shows the batch until it ends or waits for somebody else. A confirmation is asked of the person at the
// terminal.
func (w *batchWatcher) follow(ctx context.Context) (err error) {
	defer func() { err = w.lost(ctx, err) }()
	for {
		if err := w.stream(ctx); err != nil || !w.asks() {
			return err
		}
		agreed, err := w.decide(ctx)
		if err != nil || agreed && w.noWait {
			return err
		}
	}
}

// asks reports whether the batch has come to rest at a confirmation that the person at the terminal can give. --yes
// does not answer for a deletion, so that is asked even then.
func (w *batchWatcher) asks() bool {
	b := w.batch
	return w.interactive && !w.leavesWaits && b.Status == client.BatchWaiting && b.Approval != nil &&
		b.Approval.Kind == client.Confirmation && b.Denied["approve"] == ""
}

func (w *batchWatcher) stream(ctx context.Context) error {
	progress := startProgress(w.log)
	defer progress.stop()
	for batch, err := range w.api.FollowBatch(ctx, w.batch.ID) {
		if err != nil {
			return err
		}
		w.batch = batch
		if err := w.report(ctx, progress); err != nil {
			return err
		}
		progress.above(func() { w.stranded.show(w.log, batch.Stranded) })
		status, details := liveView(batch)
		progress.set(status, details...)
		resting := batch.Status == client.BatchWaiting || batch.Status == client.BatchPaused
		switch {
		case batch.CancelledBy != "":
		case w.asks(), batch.Status == client.BatchStopped, resting && !w.waitApproval:
			return nil
		case resting:
			progress.above(w.announce)
		}
	}
	return nil
}

// report writes what has happened since it was last called. A terminal has the live view for what is under way.
func (w *batchWatcher) report(ctx context.Context, progress *progress) error {
	if w.showPlans {
		if err := w.writePlans(ctx, progress.above); err != nil {
			return err
		}
	}
	if w.whenPlanned != nil && w.batch.Status != client.BatchPlanning {
		// A batch that has failed or stopped by then does nothing of what would be said.
		if w.batch.Error == nil && w.batch.CancelledBy == "" {
			progress.above(w.whenPlanned)
		}
		w.whenPlanned = nil
	}
	done := 0
	for _, item := range w.batch.Items {
		if ended(item.Status) && w.statuses[item.Name] == item.Status {
			done++
		}
	}
	for _, item := range w.batch.Items {
		if w.statuses[item.Name] == item.Status {
			continue
		}
		w.statuses[item.Name] = item.Status
		switch {
		case ended(item.Status):
			done++
			progress.above(func() { w.reportEnd(item, done) })
		case item.Status == client.ItemRunning && !w.log.terminal && !w.quiet:
			w.log.say(dim, "%s: run %s", w.label(item), item.RunID)
		}
	}
	return nil
}

func ended(status client.ItemStatus) bool {
	item := resource.ItemStatus(status)
	return !item.Live() && !item.Ahead()
}

func (w *batchWatcher) reportEnd(item client.BatchItem, done int) {
	failed := item.Status == client.ItemFailed
	if w.quiet && !failed {
		return
	}
	note := itemNote(item)
	w.log.say(lookOf(string(item.Status)), "[%d/%d] %s: %s%s", done, len(w.batch.Items), w.label(item), item.Status,
		when(note != "", ". "+note))
	if !failed {
		return
	}
	if item.Error != nil && item.Error.Hint != "" {
		w.log.say(plain, "  %s", item.Error.Hint)
	}
	run := cmp.Or(item.RunID, item.PlanRunID)
	if run != "" {
		w.log.say(dim, "  Read its log with: rigger logs %s", run)
	}
}

// liveView returns how far a batch is, and a line for each of the first items that are under way.
func liveView(b *client.Batch) (status string, details []string) {
	done, live := 0, 0
	for _, item := range b.Items {
		if ended(item.Status) || b.Status == client.BatchPlanning && item.Status == client.ItemPlanned {
			done++
		}
		if resource.ItemStatus(item.Status).Live() {
			live++
			details = append(details, item.Name+when(item.Environment != "", " in "+item.Environment)+": "+
				strings.ReplaceAll(string(item.Status), "_", " "))
		}
	}
	if live > maxLiveItems {
		details = append(details[:maxLiveItems], fmt.Sprintf("and %d more", live-maxLiveItems))
	}
	status = bar(done, len(b.Items)) + ", " + strings.ReplaceAll(string(b.Status), "_", " ")
	return status + when(b.CancelledBy != "", ", cancelling"), details
}

// announce says, once for each wait, who can end it.
func (w *batchWatcher) announce() {
	wait := batchWaits(w.batch)
	if wait.Message != w.told {
		w.told = wait.Message
		w.log.say(yellow, "%s", wait.Message)
		w.log.say(plain, "%s", wait.Hint)
	}
}

// decide has the person at the terminal confirm the batch. A no rejects it.
func (w *batchWatcher) decide(ctx context.Context) (agreed bool, _ error) {
	approval := w.batch.Approval
	if err := w.writePlans(ctx, directly); err != nil {
		return false, err
	}
	w.log.say(yellow, "%s", strings.Join(approval.Reasons, "\n"))
	agreed, err := w.agrees(ctx, w.question)
	if err != nil {
		return false, err
	}
	w.question = usualQuestion
	answer := w.api.RejectBatch
	if agreed {
		answer = w.api.ApproveBatch
	}
	batch, err := answer(ctx, w.batch.ID, client.Decision{PlanDigest: approval.PlanDigest})
	if err == nil {
		w.batch = batch
	}
	return agreed, err
}

// lost says, of a failure to follow the batch, that the batch itself is not affected.
func (w *batchWatcher) lost(ctx context.Context, err error) error {
	return lostSight(ctx, err, func(problem *resource.Error) {
		problem.Message += " The batch goes on."
		problem.BatchID = w.batch.ID
		problem.Hint = fmt.Sprintf("Follow it with: rigger batch follow %s\nCancel it with: rigger batch cancel %[1]s",
			w.batch.ID)
	})
}
