package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) batchCommand() *cobra.Command {
	show := a.onBatch("show", "Show a batch with its items", func(_ context.Context, batch *client.Batch) error {
		return a.result(batch, func() { a.out.batch(batch) })
	})
	follow := a.onBatch("follow", "Follow a batch, and exit as it ends", func(
		ctx context.Context, batch *client.Batch,
	) error {
		return a.watchBatch(batch).conclude(ctx)
	})
	follow.Flags().BoolVar(&a.waitApproval, "wait-approval", false, "keep following while it waits for a person")
	follow.Flags().BoolVarP(&a.quiet, "quiet", "q", false, "leave out the lines of progress")
	return group("batch", "Follow and steer work on many resources: files, rollouts and adoptions",
		a.batchListCommand(), show, follow, a.batchApproveCommand(), a.batchRejectCommand(),
		a.batchPauseCommand(), a.batchResumeCommand(), a.batchCancelCommand())
}

// onBatch returns a command whose argument is a batch's id.
func (a *app) onBatch(verb, short string, do func(context.Context, *client.Batch) error) *cobra.Command {
	return a.remote(verb+" BATCH", short, func(ctx context.Context, args []string) error {
		batch, err := a.findBatch(ctx, args[0])
		if err != nil {
			return err
		}
		if batch == nil {
			return resource.Errorf(client.CodeNotFound, "There is no batch %.80q.", args[0]).
				WithHint("rigger batch list shows them.")
		}
		return do(ctx, batch)
	})
}

// findBatch returns nil if no batch has the id.
func (a *app) findBatch(ctx context.Context, id string) (*client.Batch, error) {
	batch, err := a.api.Batch(ctx, resource.Fold(id))
	if client.StatusOf(err) == http.StatusNotFound || client.CodeOf(err) == client.CodeInvalid {
		return nil, nil
	}
	return batch, err
}

func (a *app) batchListCommand() *cobra.Command {
	var filter client.BatchFilter
	var limit int
	cmd := a.remote("list", "List batches, newest first", func(ctx context.Context, _ []string) error {
		return list(a, a.api.Batches(ctx, filter), limit, "BATCH WHAT STATUS ITEMS BY CREATED TOOK", batchRow)
	})
	cmd.Example = "  rigger batch list --kind rollout --status stopped"
	cmd.Flags().StringVar((*string)(&filter.Status), "status", "", "only with this status")
	cmd.Flags().StringVar((*string)(&filter.Kind), "kind", "", "only of this kind: apply, destroy, rollout or adopt")
	cmd.Flags().StringVar(&filter.Blueprint, "blueprint", "", "only the rollouts of this blueprint")
	completeWith(cmd, "status", each(resource.BatchStatuses, func(s resource.BatchStatus) string { return string(s) }))
	completeWith(cmd, "kind", []string{"apply", "destroy", "rollout", "adopt"})
	return a.completeFlags(limitFlag(cmd, &limit, 20))
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	// It fails only for a flag that cmd lacks.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) batchPauseCommand() *cobra.Command {
	return a.onBatch("pause", "Have a batch start nothing new", func(ctx context.Context, batch *client.Batch) error {
		batch, err := a.api.PauseBatch(ctx, batch.ID)
		if err != nil {
			return err
		}
		return a.result(batch, func() {
			a.out.say(plain, "%s is paused. The runs that it has started go on.", batch.Title)
			a.log.say(dim, "Resume it with: rigger batch resume %s", batch.ID)
		})
	})
}

func (a *app) batchResumeCommand() *cobra.Command {
	var skip []string
	cmd := a.onBatch("resume", "Let a paused or stopped batch go on, and try again what has failed", func(
		ctx context.Context, batch *client.Batch,
	) (err error) {
		w := a.watchBatch(batch)
		w.batch, err = a.api.ResumeBatch(ctx, batch.ID, skip...)
		if err != nil {
			return err
		}
		return w.conclude(ctx)
	})
	cmd.Flags().StringSliceVar(&skip, "skip", nil, "go on without the resource of this `NAME`")
	_ = cmd.RegisterFlagCompletionFunc("skip", a.offer(a.skippable)) // The flag exists.
	return a.followFlags(cmd)
}

func (a *app) batchCancelCommand() *cobra.Command {
	var comment string
	cmd := a.onBatch("cancel", "Cancel a batch and its runs; what is done stays", func(
		ctx context.Context, batch *client.Batch,
	) error {
		batch, err := a.cancelBatch(ctx, batch.ID, comment, !a.noWait)
		if err != nil {
			return err
		}
		return a.result(batch, func() {
			standing := string(batch.Status)
			if !batch.Status.Finished() {
				standing = "being cancelled"
			}
			a.out.say(plain, "%s: %s (%s).", batch.Title, standing, itemCounts(batch))
		})
	})
	cmd.Flags().StringVarP(&comment, "comment", "m", "", "the reason, for the record")
	cmd.Flags().BoolVar(&a.noWait, "no-wait", false, "return without waiting for its runs to stop")
	return cmd
}

func (a *app) cancelBatch(ctx context.Context, id, comment string, wait bool) (*client.Batch, error) {
	batch, err := a.api.CancelBatch(ctx, id, comment)
	if err != nil || !wait || batch.Status.Finished() {
		return batch, err
	}
	return a.awaitEnd(ctx, id)
}

func (a *app) awaitEnd(ctx context.Context, id string) (last *client.Batch, _ error) {
	for batch, err := range a.api.FollowBatch(ctx, id) {
		if err != nil {
			return nil, err
		}
		last = batch
	}
	return last, nil
}

// offeredBatches bounds how many of the newest a shell offers.
const offeredBatches = 50

func (a *app) batchIDs(ctx context.Context, _ *cobra.Command, _ string) (ids []string) {
	for batch, err := range a.api.Batches(ctx, client.BatchFilter{}) {
		if err != nil || len(ids) == offeredBatches {
			break
		}
		ids = append(ids, fmt.Sprintf("%s\t%s, %s", batch.ID, batch.Title, batch.Status))
	}
	return ids
}

// decidable offers the batches that wait for someone, and the resources.
func (a *app) decidable(ctx context.Context, cmd *cobra.Command, prefix string) []string {
	waiting := words(a.api.Batches(ctx, client.BatchFilter{Waiting: true}), func(batch client.Batch) string {
		return batch.ID + "\t" + batch.Title
	})
	return slices.Concat(waiting, a.resourceNames(ctx, cmd, prefix))
}

// skippable offers the items of the command line's batch that have not ended well.
func (a *app) skippable(ctx context.Context, cmd *cobra.Command, _ string) (names []string) {
	batch, _ := a.findBatch(ctx, cmd.Flags().Arg(0))
	if batch == nil {
		return nil
	}
	for _, item := range batch.Items {
		status := resource.ItemStatus(item.Status)
		if status.Broken() || status.Ahead() {
			names = append(names, item.Name+"\t"+string(item.Status))
		}
	}
	return names
}
