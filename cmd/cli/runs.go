package cli

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// onRun returns a command whose argument is a run's id, or the name of a resource, which means its latest run.
func (a *app) onRun(verb, short string, do func(context.Context, *client.Run) error) *cobra.Command {
	return a.remote(verb+" RUN|NAME", short, func(ctx context.Context, args []string) error {
		run, err := a.findRun(ctx, args[0])
		if err != nil {
			return err
		}
		return do(ctx, run)
	})
}

// findRun tries the id first, so that no resource can be named to stand in for a run.
func (a *app) findRun(ctx context.Context, ref string) (*client.Run, error) {
	run, err := a.api.Run(ctx, resource.Fold(ref))
	if client.StatusOf(err) != http.StatusNotFound && client.CodeOf(err) != client.CodeInvalid {
		return run, err
	}
	res, err := a.api.Resource(ctx, ref)
	switch {
	case client.CodeOf(err) == client.CodeNotFound:
		return nil, resource.Errorf(client.CodeNotFound, "There is no run or resource %q.", ref).
			WithHint("rigger runs and rigger list show them.")
	case err != nil:
		return nil, err
	case res.LastRunID == "":
		return nil, resource.Errorf(client.CodeNotFound, "Nobody has requested a run of %s.", res.Name)
	}
	return a.api.Run(ctx, res.LastRunID)
}

func (a *app) runsCommand() *cobra.Command {
	var status, owner string
	var limit int
	cmd := a.remote("runs [NAME]", "List runs, newest first", func(ctx context.Context, args []string) error {
		var runs iter.Seq2[client.Run, error]
		switch {
		case len(args) == 0:
			runs = a.api.Runs(ctx, client.RunFilter{Status: client.RunStatus(status), Owner: owner})
		case status+owner == "":
			runs = a.api.RunsOf(ctx, args[0])
		default:
			return usage("--status and --owner narrow the runs of all resources, not of one.").
				WithHint("Leave out the flags, or the name.")
		}
		return list(a, runs, limit, "RUN RESOURCE ACTION STATUS WHAT CHANGES BY CREATED DECIDED ENDED TOOK", runRow)
	})
	cmd.Example = "  rigger runs --status awaiting_approval"
	cmd.Flags().StringVar(&status, "status", "", "only with this status")
	cmd.Flags().StringVar(&owner, "owner", "", "only of this owner's resources")
	return a.completeFlags(limitFlag(cmd, &limit, 20))
}

func runRow(r client.Run) []string {
	return []string{
		r.ID, r.ResourceName, string(r.Action), standing(&r) + when(r.Stranded != nil, " (no worker)"),
		r.Title, tally(r.Plan), who(r.Requester),
		relative(&r.CreatedAt), relative(cmp.Or(r.Approval, &client.Approval{}).DecidedAt), relative(r.FinishedAt),
		when(r.FinishedAt != nil, took(r.CreatedAt, r.FinishedAt)),
	}
}

func (a *app) showCommand() *cobra.Command {
	return a.onRun("show", "Show a run with its steps and its plan", func(_ context.Context, run *client.Run) error {
		return a.result(run, func() { a.out.run(run) })
	})
}

// standing is the run's status, except that a rejection is told from a cancel.
func standing(run *client.Run) string {
	if run.Approval != nil && run.Approval.Decision == resource.Rejected {
		return resource.Rejected
	}
	return string(run.Status)
}

// signed says who did something to a run, when and why. It is empty if nobody did.
func signed(by string, at *time.Time, comment string) string {
	return when(by != "", who(by)+when(at != nil, ", "+moment(at))+when(comment != "", ": "+comment))
}

// cancelHeading says what came of a cancel.
func cancelHeading(run *client.Run) string {
	switch {
	case run.Status == client.RunCancelled:
		return "Cancelled by"
	case run.Status.Finished():
		return "Cancelled too late by"
	}
	return "Being cancelled by"
}

func (s *screen) run(run *client.Run) {
	var f fields
	f.add("What", run.Title)
	f.add("Status", standing(run))
	if run.Error != nil {
		f.add("Cause", run.Error.Error())
	}
	if run.Stranded != nil {
		f.add("No worker", run.Stranded.Error())
	}
	f.add("Effects", strings.Join(run.Effects, " "))
	f.add("Also asks", strings.Join(run.Asks, " "))
	f.add("Requested", moment(&run.CreatedAt)+" by "+who(run.Requester)+" via "+run.Via)
	f.add("Ended", moment(run.FinishedAt))
	f.add("Token issued by", people(run.TokenIssuers))
	f.add("Owner", who(run.Owner))
	f.add("Revision", when(run.Revision > 0, strconv.Itoa(run.Revision)))
	f.add("Pool", run.Pool)
	if run.GuardrailsVersion > 0 {
		f.add("Guardrails", "version "+strconv.Itoa(run.GuardrailsVersion))
	}
	f.add("Providers", resource.Providers(run.Providers).String())
	f.add(cancelHeading(run), signed(run.CancelledBy, run.CancelledAt, run.CancelComment))
	f.addApproval(run.Approval)
	var steps []string
	for _, step := range run.Steps {
		steps = append(steps, step.Name+" "+took(step.StartedAt, step.FinishedAt)+when(step.Failed, " (failed)"))
	}
	f.add("Steps", strings.Join(steps, ", "))
	s.say(bold, "%s %s: run %s", run.Action, run.ResourceName, run.ID)
	s.table(f)
	if run.Plan != nil {
		s.write("\n")
		s.plan(run.Plan)
	}
}

func (f *fields) addApproval(approval *client.Approval) {
	if approval == nil {
		return
	}
	f.add("Needs "+string(approval.Kind), strings.Join(approval.Reasons, " "))
	for _, review := range approval.Reviews {
		given := when(review.ApprovedBy != "", "approved by "+signed(review.ApprovedBy, review.ApprovedAt, review.Comment))
		f.add("For "+who(review.Owner), when(len(approval.Reviews) > 1, cmp.Or(given, "not approved")))
	}
	f.add("Has", votesSoFar(approval))
	f.add("Plan digest", approval.PlanDigest)
	f.add("Decision", when(approval.Decision != "",
		approval.Decision+" by "+who(approval.DecidedBy)+when(approval.Comment != "", ": "+approval.Comment)))
	f.add("Decided", moment(approval.DecidedAt))
	f.add("Decider's token issued by", people(approval.TokenIssuers))
}

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := a.onRun("logs", "Print a run's log", func(ctx context.Context, run *client.Run) error {
		w := &watcher{app: a, run: run, showLine: a.out.logLine}
		if a.json {
			a.answered = true
			w.showLine = func(line *client.LogLine) { a.out.json(line, "") }
		}
		if !follow {
			return w.catchUp(ctx)
		}
		if err := w.follow(ctx, false); err != nil {
			return err
		}
		return verdict(w.run)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "follow the run, and exit as it ends")
	cmd.Flags().BoolVar(&a.waitApproval, "wait-approval", false, "keep following while the run awaits approval")
	return cmd
}

func (a *app) retryCommand() *cobra.Command {
	return a.yesFlag(a.followFlags(a.onRun("retry", "Repeat a run that failed, or was cancelled or rejected",
		func(ctx context.Context, run *client.Run) error {
			if run.Action == client.Destroy && a.interactive && run.Denied["retry"] == "" {
				if err := a.confirmByName(ctx, client.Request{Action: client.Destroy, Name: run.ResourceName}); err != nil {
					return err
				}
			}
			submission, err := a.api.Retry(ctx, run.ID)
			if err != nil {
				return err
			}
			return a.conclude(ctx, submission, a.watch(submission.Run))
		})))
}

func (a *app) cancelCommand() *cobra.Command {
	var comment string
	cmd := a.onRun("cancel", "Cancel a run", func(ctx context.Context, run *client.Run) error {
		run, err := a.api.CancelWith(ctx, run.ID, comment)
		if err != nil {
			return err
		}
		if !a.noWait && !run.Status.Finished() {
			a.log.say(dim, "Waiting for the worker to stop and save the state.")
			run, err = a.api.Wait(ctx, run.ID)
			if err != nil {
				return err
			}
		}
		return a.result(run, func() {
			switch {
			case run.Status == client.RunCancelled:
				a.out.say(plain, "The %s of %s is cancelled.", run.Action, run.ResourceName)
			case run.Status.Finished():
				a.out.say(yellow, "The %s of %s %s before it could be cancelled.", run.Action, run.ResourceName, run.Status)
			default:
				a.out.say(plain, "The %s of %s is being cancelled.", run.Action, run.ResourceName)
			}
		})
	})
	cmd.Flags().StringVarP(&comment, "comment", "m", "", "the reason, for the record")
	cmd.Flags().BoolVar(&a.noWait, "no-wait", false, "return without waiting for the run to stop")
	return cmd
}
