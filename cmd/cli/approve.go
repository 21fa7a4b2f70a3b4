package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// onWait returns a command whose argument is the id of a run or of a batch, or the name of a resource.
func (a *app) onWait(
	verb, short string, onRun func(context.Context, *client.Run) error, onBatch func(context.Context, *client.Batch) error,
) *cobra.Command {
	return a.remote(verb+" RUN|BATCH|NAME", short, func(ctx context.Context, args []string) error {
		// The id comes first, so that no resource can be named to stand in for a batch.
		batch, err := a.findBatch(ctx, args[0])
		if err != nil {
			return err
		}
		if batch != nil {
			return onBatch(ctx, batch)
		}
		run, err := a.findRun(ctx, args[0])
		if err != nil {
			return err
		}
		return onRun(ctx, run)
	})
}

func (a *app) approveCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onWait("approve", "Show the plan of a waiting run, or all those of a batch, approve and follow",
		func(ctx context.Context, run *client.Run) error { return a.approveRun(ctx, run, decision) },
		func(ctx context.Context, batch *client.Batch) error { return a.approveBatch(ctx, batch, decision) })
	return a.approvalFlags(cmd, &decision)
}

func (a *app) batchApproveCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onBatch("approve", "Show all the plans of a waiting batch, approve and follow",
		func(ctx context.Context, batch *client.Batch) error { return a.approveBatch(ctx, batch, decision) })
	return a.approvalFlags(cmd, &decision)
}

func (a *app) approvalFlags(cmd *cobra.Command, decision *client.Decision) *cobra.Command {
	cmd.Flags().StringVarP(&decision.Comment, "comment", "m", "", "a note for the record")
	cmd.Flags().StringVar(&decision.PlanDigest, "plan-digest", "", "approve only if this is still the digest of what waits")
	return a.yesFlag(a.followFlags(cmd))
}

func (a *app) approveRun(ctx context.Context, run *client.Run, decision client.Decision) error {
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
}

func (a *app) approveBatch(ctx context.Context, batch *client.Batch, decision client.Decision) (err error) {
	w := a.watchBatch(batch)
	// Should it begin to wait in a moment, an approval without a digest would cover plans that nobody has seen.
	if !batch.Waiting {
		return resource.Errorf(client.CodeConflict, "%s does not await approval: its status is %s.", batch.Title, batch.Status)
	}
	decision.PlanDigest = cmp.Or(decision.PlanDigest, batch.Approval.PlanDigest)
	if batch.Denied["approve"] == "" {
		if err := w.writePlans(ctx, directly); err != nil {
			return err
		}
		a.log.batch(batch)
		a.log.write("\n")
		if err := a.confirm(ctx, "Approve these plans?"); err != nil {
			return err
		}
	}
	w.batch, err = a.api.ApproveBatch(ctx, batch.ID, decision)
	if err != nil {
		return err
	}
	return w.conclude(ctx)
}

func (a *app) rejectCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onWait("reject", "Reject a waiting run or batch",
		func(ctx context.Context, run *client.Run) error {
			run, err := a.api.Reject(ctx, run.ID, decision)
			if err != nil {
				return err
			}
			return a.result(run, func() { a.out.say(plain, "The %s of %s is rejected.", run.Action, run.ResourceName) })
		},
		func(ctx context.Context, batch *client.Batch) error { return a.rejectBatch(ctx, batch, decision) })
	return rejectionFlags(cmd, &decision)
}

func (a *app) batchRejectCommand() *cobra.Command {
	var decision client.Decision
	cmd := a.onBatch("reject", "Reject what a batch asks",
		func(ctx context.Context, batch *client.Batch) error { return a.rejectBatch(ctx, batch, decision) })
	return rejectionFlags(cmd, &decision)
}

func rejectionFlags(cmd *cobra.Command, decision *client.Decision) *cobra.Command {
	cmd.Flags().StringVarP(&decision.Comment, "comment", "m", "", "the reason, which the requester sees")
	return cmd
}

func (a *app) rejectBatch(ctx context.Context, batch *client.Batch, decision client.Decision) error {
	batch, err := a.api.RejectBatch(ctx, batch.ID, decision)
	if err != nil {
		return err
	}
	return a.result(batch, func() { a.out.say(plain, "%s is rejected.", batch.Title) })
}
