package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

func (a *app) approveCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onRun("approve", "Show a waiting run's plan, approve it and follow the run", func(
		ctx context.Context, run *client.Run,
	) error {
		w := a.watch(run)
		// Anything else is about to be refused, and the API says best why.
		if run.Status == client.RunWaiting && run.Denied["approve"] == "" {
			a.log.run(run)
			a.log.write("\n")
			if err := a.confirm(ctx, "Approve this plan?"); err != nil {
				return err
			}
			w.digest = run.Approval.PlanDigest
			decision.PlanDigest = cmp.Or(decision.PlanDigest, w.digest)
			if err := w.skipLog(ctx); err != nil {
				return err
			}
		}
		res, err := a.api.Resource(ctx, run.ResourceID)
		if err != nil {
			return err
		}
		run, err = a.api.Approve(ctx, run.ID, decision)
		if err != nil {
			return err
		}
		return a.conclude(ctx, &client.Submission{Resource: res, Run: run}, w)
	})
	cmd.Flags().StringVarP(&decision.Comment, "comment", "m", "", "a note for the record")
	cmd.Flags().StringVar(&decision.PlanDigest, "plan-digest", "", "approve only if this is still the run's plan")
	return a.yesFlag(a.followFlags(cmd))
}

func (a *app) rejectCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onRun("reject", "Reject a waiting run", func(ctx context.Context, run *client.Run) error {
		run, err := a.api.Reject(ctx, run.ID, decision)
		if err != nil {
			return err
		}
		return a.result(run, func() { a.out.say(plain, "The %s of %s is rejected.", run.Action, run.ResourceName) })
	})
	cmd.Flags().StringVarP(&decision.Comment, "comment", "m", "", "the reason, which the requester sees")
	return cmd
}
