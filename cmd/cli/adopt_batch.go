package cli

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// adoptionsInABatch lets a batch arrive well within the time that a call may take.
const adoptionsInABatch = 1000 // Limit: objects in each batch that rigger adopt starts.

func (o adoptOptions) request(d *adoption) client.Request {
	request := client.Request{
		Action: client.Adopt, CloudID: d.CloudID, Name: d.Name, Region: d.Region, Blueprint: d.Blueprint, Owner: d.Owner,
		Environment: o.environment, TTL: o.ttl, Type: d.Type, LeaveOut: o.leaveOut, Preview: o.preview,
	}
	if d.Type != "" {
		request.AccountID = d.account
	}
	if o.repoPrefix != "" {
		request.Repo.Name = o.repoPrefix + resource.Fold(d.Name)
	}
	return request
}

// adoptAll has the API adopt the objects, and notes what becomes of each. An object that an earlier command has asked
// for is followed where it is.
func (a *app) adoptAll(ctx context.Context, o adoptOptions, due []*adoption) error {
	for {
		open := slices.DeleteFunc(slices.Clone(due), func(d *adoption) bool { return d.RunID != "" || d.BatchID != "" })
		if len(open) == 0 {
			return a.awaitAdoptions(ctx, due)
		}
		request := client.BatchRequest{Width: o.parallel}
		for _, d := range open[:min(len(open), adoptionsInABatch)] {
			request.Adopt = append(request.Adopt, o.request(d))
		}
		w, refusal := a.startBatch(ctx, request)
		earlier, err := a.inTheWay(ctx, refusal)
		if earlier != nil {
			w = a.watchBatch(earlier)
		} else if refusal != nil {
			return cmp.Or(err, refusal)
		}
		w.showPlans, w.leavesWaits = false, true
		w.label = func(item client.BatchItem) string { return item.CloudID + " as " + item.Name }
		if err := w.settle(ctx); err != nil {
			return err
		}
		if !w.batch.Status.Finished() {
			a.log.say(dim, "Follow it with: rigger batch follow %s", w.batch.ID)
		}
		if noteAdoptions(open, w.batch, earlier == nil) == 0 {
			return cmp.Or(refusal, batchVerdict(w.batch))
		}
	}
}

// noteAdoptions gives objects the results of their items, and returns how many have one. A batch of the command's own
// has them under the names that it asked for, and an earlier one may have them under others.
func noteAdoptions(open []*adoption, b *client.Batch, own bool) (noted int) {
	items := map[string]client.BatchItem{}
	for _, item := range b.Items {
		items[item.CloudID+" "+when(own, item.Name)] = item
	}
	for _, d := range open {
		item, found := items[d.CloudID+" "+when(own, resource.Fold(d.Name))]
		if !found {
			continue
		}
		noted++
		d.Name, d.Owner, d.BatchID, d.RunID = item.Name, cmp.Or(item.Owner, d.Owner), b.ID, item.RunID
		d.Result, d.Error = string(item.Status), causeOf(item.Error)
		switch {
		case item.Status == client.ItemSucceeded:
			d.Result = adopted
		case item.Status == client.ItemSkipped && b.Status == client.BatchCancelled:
			d.Result = string(client.ItemCancelled)
		}
	}
	return noted
}

// awaitAdoptions follows those that were found with a run under way.
func (a *app) awaitAdoptions(ctx context.Context, due []*adoption) error {
	for _, d := range due {
		if d.BatchID != "" {
			continue
		}
		if a.noWait {
			d.Result = string(client.ItemRunning)
			continue
		}
		run, err := a.api.Wait(ctx, d.RunID, client.RunWaiting)
		if err != nil {
			return err
		}
		d.Name, d.Owner = run.ResourceName, run.Owner
		d.Result, d.Error = string(run.Status), causeOf(run.Error)
		if run.Status == client.RunSucceeded {
			d.Result = adopted
		}
	}
	return nil
}

// tryAdoptions is the dry run. It goes on past an object that is refused.
func (a *app) tryAdoptions(ctx context.Context, o adoptOptions, due []*adoption) error {
	tries, ctx := errgroup.WithContext(ctx)
	tries.SetLimit(o.parallel)
	for _, d := range due {
		tries.Go(func() error {
			err := a.tryAdoption(ctx, o, d)
			if err == nil {
				return nil
			}
			end := explain(ctx, err)
			if end.code == exitInterrupted || end.code == exitUnavailable {
				return err
			}
			d.Result, d.Error = string(client.RunFailed), end.problem
			return nil
		})
	}
	return tries.Wait()
}

func (a *app) tryAdoption(ctx context.Context, o adoptOptions, d *adoption) error {
	if d.RunID != "" {
		return nil
	}
	wanted, err := a.api.Validate(ctx, o.request(d))
	if err != nil || d.Type == "" {
		return err
	}
	export, err := a.export(ctx, client.Selection{
		Account: wanted.AccountID, Region: d.Region, Types: []string{d.Type}, CloudID: d.CloudID, LeaveOut: o.leaveOut,
	})
	if err == nil {
		d.Code = export.Files["main.tf"]
	}
	return err
}
