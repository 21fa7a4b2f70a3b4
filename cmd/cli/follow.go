package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

var levelLooks = map[string]style{client.LevelWarn: yellow, client.LevelError: red}

func (s *screen) logLine(line *client.LogLine) {
	prefix := s.paint(dim, fmt.Sprintf("%s %-7s ", line.Time.Local().Format("15:04:05"), line.Step))
	s.write(prefix + s.paint(cmp.Or(levelLooks[line.Level], plain), line.Text) + "\n")
}

// followFlags adds the flags of every command that starts or resumes a run.
func (a *app) followFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.noWait, "no-wait", false, "return as soon as the request is accepted")
	cmd.Flags().BoolVar(&a.waitApproval, "wait-approval", false, "keep following while the run awaits approval")
	cmd.Flags().BoolVarP(&a.quiet, "quiet", "q", false, "leave out the run's log")
	cmd.MarkFlagsMutuallyExclusive("no-wait", "wait-approval")
	return cmd
}

// watcher shows one run, and remembers how much of it has been shown.
type watcher struct {
	*app
	run      *client.Run
	showLine func(*client.LogLine)
	// showPlans is off when the log alone is wanted, or the plan is the command's result.
	showPlans bool
	seq       int64
	digest    string
	stranded  strandedNotice
}

func (a *app) watch(run *client.Run) *watcher {
	return &watcher{app: a, run: run, showPlans: !resource.Action(run.Action).ReadOnly(),
		showLine: func(line *client.LogLine) {
			if !a.quiet {
				a.log.logLine(line)
			}
		}}
}

// follow shows the run until it ends or waits for somebody else. With mayConfirm, a confirmation is asked of the person
// at the terminal.
func (w *watcher) follow(ctx context.Context, mayConfirm bool) (err error) {
	defer func() { err = w.lost(ctx, err) }()
	for {
		if err := w.stream(ctx, true); err != nil || w.run.Status.Finished() {
			return err
		}
		if err := w.catchUp(ctx); err != nil {
			return err
		}
		switch {
		case w.run.Status != client.RunWaiting:
		case mayConfirm && w.interactive && w.run.Approval.Kind == client.Confirmation && w.run.Denied["approve"] == "":
			if err := w.decide(ctx); err != nil {
				return err
			}
		case w.waitApproval:
			w.log.say(yellow, "%s", waiting(w.run).Message)
			w.log.say(plain, "%s", waiting(w.run).Hint)
			return w.stream(ctx, false)
		default:
			return nil
		}
	}
}

func (w *watcher) stream(ctx context.Context, untilWaiting bool) error {
	progress := startProgress(w.log)
	defer progress.stop()
	for update, err := range w.api.Follow(ctx, w.run.ID, w.seq) {
		if err != nil {
			return err
		}
		if update.Line != nil {
			w.seq = update.Line.Seq
			progress.above(func() { w.showLine(update.Line) })
			w.showActivity(ctx, progress)
			continue
		}
		w.run = update.Run
		progress.above(func() { w.stranded.show(w.log, w.run.Stranded) })
		if w.run.Status == client.RunWaiting && untilWaiting {
			break
		}
		w.showActivity(ctx, progress)
		if w.run.Status == client.RunApplying || w.run.Status.Finished() {
			progress.above(func() { w.showPlan(ctx) })
		}
	}
	return nil
}

func (w *watcher) showActivity(ctx context.Context, progress *progress) {
	if w.log.terminal {
		progress.set(activity(w.run) + headway(w.parts(ctx, w.run)))
	}
}

// catchUp shows the rest of a waiting run's log, which may trail the news that it waits, and then its plan.
func (w *watcher) catchUp(ctx context.Context) error {
	for line, err := range w.api.Logs(ctx, w.run.ID, w.seq) {
		if err != nil {
			return err
		}
		w.seq = line.Seq
		w.showLine(&line)
	}
	run, err := w.api.Run(ctx, w.run.ID)
	if err != nil {
		return err
	}
	w.run = run
	w.showPlan(ctx)
	return nil
}

// skipLog passes over the lines so far or, if the log is withheld from the caller, over all of them.
func (w *watcher) skipLog(ctx context.Context) error {
	for line, err := range w.api.Logs(ctx, w.run.ID, 0) {
		if client.CodeOf(err) == client.CodeForbidden {
			w.seq = client.PastEveryLine
			return nil
		}
		if err != nil {
			return err
		}
		w.seq = line.Seq
	}
	return nil
}

func (w *watcher) showPlan(ctx context.Context) {
	if plan := w.run.Plan; w.showPlans && plan != nil && plan.Digest != w.digest {
		w.digest = plan.Digest
		w.log.write("\n")
		w.log.plan(plan)
		w.log.shares(plan, w.parts(ctx, w.run))
		w.log.write("\n")
	}
}

func (w *watcher) decide(ctx context.Context) error {
	w.log.say(yellow, "%s", strings.Join(w.run.Approval.Reasons, "\n"))
	agreed, err := w.agrees(ctx, "Apply this plan?")
	if err != nil {
		return err
	}
	answer := w.api.Reject
	if agreed {
		answer = w.api.Approve
	}
	_, err = answer(ctx, w.run.ID, client.Decision{PlanDigest: w.run.Approval.PlanDigest})
	return err
}

// lost says, of a failure to follow the run, that the run itself is not affected.
func (w *watcher) lost(ctx context.Context, err error) error {
	return lostSight(ctx, err, func(problem *resource.Error) {
		problem.Message += " The run goes on."
		problem.RunID = w.run.ID
		problem.Hint = "Cancel it with: rigger cancel " + w.run.ID
	})
}

// lostSight has reassure add to an error that ends only the following. It returns any other as it is.
func lostSight(ctx context.Context, err error, reassure func(*resource.Error)) error {
	if err == nil {
		return nil
	}
	end := explain(ctx, err)
	switch end.code {
	case exitInterrupted:
		end.problem.Message = "Stopped following."
	case exitUnavailable:
	default:
		return err
	}
	reassure(end.problem)
	return end
}

func activity(run *client.Run) string {
	text := run.ResourceName + ": " + strings.ReplaceAll(string(run.Status), "_", " ")
	if n := len(run.Steps); n > 0 && run.Steps[n-1].FinishedAt == nil {
		text += " (" + run.Steps[n-1].Name + ")"
	}
	return text + when(run.Attempt > 1 && run.Approval == nil, fmt.Sprintf(", attempt %d", run.Attempt)) +
		when(run.Stranded != nil, ", with no worker") + when(run.CancelledBy != "", ", cancelling")
}

// strandedNotice is the cause that was last given for a wait that no worker can end.
type strandedNotice string

// show writes a cause unless it is the same as before.
func (last *strandedNotice) show(s *screen, cause *client.Error) {
	if cause == nil {
		*last = ""
	} else if string(*last) != cause.Message {
		*last = strandedNotice(cause.Message)
		s.say(yellow, "Waiting for a worker. %s", cause.Message)
		s.say(plain, "%s", cause.Hint)
	}
}

// notByRequester is the line that comes before those who can give a review.
func notByRequester(requester string) string {
	return who(requester) + " asked for it, and so cannot approve it.\n"
}

// votesSoFar says how many of several approvals a review has, or is "".
func votesSoFar(approval *client.Approval) string {
	return resource.Tally(wire.As[[]resource.Signoff](approval.Reviews))
}

func tallyLine(approval *client.Approval) string {
	return when(votesSoFar(approval) != "", "It has "+votesSoFar(approval)+".\n")
}

func waiting(run *client.Run) *resource.Error {
	by := "An owner can confirm it"
	if run.Options.Preview {
		by = who(run.Requester) + " can confirm it"
	}
	if run.Approval.Kind == client.Review {
		var awaited []string
		for _, review := range wire.As[*resource.Run](run).Signoffs() {
			if review.ApprovedBy == "" {
				awaited = append(awaited, strings.Replace(review.Awaited(), review.Owner, who(review.Owner), 1))
			}
		}
		by = cmp.Or(strings.Join(awaited, " and "), "An approver") + " can approve it"
		if len(awaited) > 1 {
			by = "It takes an approval from each of these: " + strings.Join(awaited, "; ") + ". They have"
		}
		by = tallyLine(run.Approval) + notByRequester(run.Requester) + by
	}
	return resource.Errorf(string(client.RunWaiting), "The %s of %s awaits approval. %s",
		run.Action, run.ResourceName, strings.Join(run.Approval.Reasons, " ")).
		WithHint("%s until %s:\n  rigger approve %s\n  rigger reject %[3]s", by, moment(&run.Approval.ExpiresAt), run.ID)
}

// verdict returns the exit for a run that has ended badly or is waiting.
func verdict(run *client.Run) error {
	cause := *cmp.Or(causeOf(run.Error), &resource.Error{Code: string(run.Status)})
	cause.Message = strings.TrimSpace(cause.Message + " " + strings.Join(run.Effects, " "))
	switch run.Status {
	case client.RunWaiting:
		return &exit{exitWaiting, waiting(run)}
	case client.RunCancelled:
		cause.Message = strings.TrimSpace(fmt.Sprintf("The %s of %s was %s%s. %s",
			run.Action, run.ResourceName, standing(run),
			when(run.CancelledBy != "", " by "+who(run.CancelledBy)), cause.Message))
		return &exit{exitCancelled, &cause}
	case client.RunFailed:
		cause.Message = fmt.Sprintf("The %s of %s failed. %s", run.Action, run.ResourceName, cause.Message)
		return &exit{exitFailed, &cause}
	}
	return nil
}
