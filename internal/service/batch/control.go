package batch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// act lets a caller change a batch, audits that, and returns the batch as the caller sees it.
func (e *Engine) act(
	ctx context.Context, caller resource.Caller, id, deed, detail string, change func(*pass) error,
) (*resource.Batch, error) {
	err := e.Store.InTx(ctx, func(tx *store.Tx) error {
		return e.within(ctx, tx, resource.Fold(id), func(p *pass) error {
			if err := change(p); err != nil {
				return err
			}
			return p.audit(ctx, caller, deed, detail)
		})
	})
	if err != nil {
		return nil, err
	}
	return e.Get(ctx, caller, id)
}

// Pause has a batch start nothing new.
func (e *Engine) Pause(ctx context.Context, caller resource.Caller, id string) (*resource.Batch, error) {
	return e.act(ctx, caller, id, "pause", "", func(p *pass) error {
		if err := mayPause(caller, p.batch); err != nil {
			return err
		}
		p.batch.PausedBy = caller.User
		return nil
	})
}

// Resume lets a paused or stopped batch go on. A rollout tries its broken items again, but for those that skip names.
func (e *Engine) Resume(ctx context.Context, caller resource.Caller, id string, skip []string) (*resource.Batch, error) {
	detail := ""
	if len(skip) > 0 {
		detail = "without " + resource.Few(skip)
	}
	return e.act(ctx, caller, id, "resume", detail, func(p *pass) error {
		b := p.batch
		if err := mayResume(caller, b); err != nil {
			return err
		}
		for _, name := range skip {
			if err := leaveOut(caller, b, name); err != nil {
				return err
			}
		}
		b.PausedBy = ""
		if b.Kind == resource.BatchRollout {
			tryAgain(b)
			b.DropUnneeded()
		}
		return nil
	})
}

func leaveOut(caller resource.Caller, b *resource.Batch, typed string) error {
	if err := maySkip(caller, b); err != nil {
		return err
	}
	item := b.Item(resource.Fold(typed))
	switch {
	case item == nil:
		return resource.Invalid("skip", "The batch has no item %.80q.", typed)
	case item.Status == resource.ItemSkipped:
		return nil
	case item.Status.Live() || item.Status.Well():
		return resource.Invalid("skip", "%s is %s, so it cannot be skipped.", item.Name, item.Status)
	}
	item.Status, item.Note = resource.ItemSkipped, caller.User+" skipped it."
	return nil
}

func tryAgain(b *resource.Batch) {
	for _, item := range b.Items {
		if !item.Status.Broken() {
			continue
		}
		item.Status, item.Error, item.RunID = resource.ItemPending, nil, ""
		if b.Weighed {
			item.Status = resource.ItemPlanned
		}
	}
}

// Cancel asks a batch and its runs to stop. It ends when they have.
func (e *Engine) Cancel(ctx context.Context, caller resource.Caller, id, comment string) (*resource.Batch, error) {
	comment = strings.TrimSpace(comment)
	return e.act(ctx, caller, id, "cancel", comment, func(p *pass) error {
		if err := maySteer(caller, p.batch); err != nil {
			return err
		}
		p.cancel(caller.User, comment, nil)
		if p.lead == nil || p.lead.Run.Status.Finished() {
			return nil
		}
		return e.Approvals.CallOff(ctx, p.tx, p.lead.Stack, p.lead.Run, caller.User, comment)
	})
}

// maySteer refuses all but the requester, and whoever could have asked for every item.
func maySteer(caller resource.Caller, b *resource.Batch) error {
	unreached := slices.ContainsFunc(b.Scopes, func(s resource.Scope) bool { return !caller.Reaches(s.Environment) })
	unowned := len(b.Scopes) == 0 || !ownsAll(caller, b)
	switch {
	case unreached || unowned && !caller.Admin && caller.User != b.Requester:
		return resource.Errorf(resource.CodeForbidden,
			"Only %s, an owner of all its resources or an administrator may do this.", b.Requester)
	case b.Status.Finished():
		return resource.Errorf(resource.CodeConflict, "The batch has already ended.")
	}
	return nil
}

// mayLetGoOn is maySteer for what starts runs. Those have the rights that the requester had on arrival, so even the
// requester must still have them.
func mayLetGoOn(caller resource.Caller, b *resource.Batch) error {
	err := maySteer(caller, b)
	if err == nil && !ownsAll(caller, b) {
		return resource.Errorf(resource.CodeForbidden, "Only an owner of all its resources or an administrator may do this.")
	}
	return err
}

func ownsAll(caller resource.Caller, b *resource.Batch) bool {
	return !slices.ContainsFunc(b.Scopes, func(s resource.Scope) bool { return !caller.Owns(s.Owner) })
}

func refuseEnding(b *resource.Batch) error {
	if b.Ending != "" {
		return resource.Errorf(resource.CodeConflict, "The batch starts nothing more, and ends with its runs.")
	}
	return nil
}

func mayPause(caller resource.Caller, b *resource.Batch) error {
	err := cmp.Or(maySteer(caller, b), refuseEnding(b))
	if err == nil && (b.PausedBy != "" || b.Status == resource.BatchStopped) {
		return resource.Errorf(resource.CodeConflict, "The batch is %s already.", b.Status)
	}
	return err
}

func mayResume(caller resource.Caller, b *resource.Batch) error {
	err := cmp.Or(mayLetGoOn(caller, b), refuseEnding(b))
	if err == nil && b.PausedBy == "" && b.Status != resource.BatchStopped {
		return resource.Errorf(resource.CodeConflict, "The batch is neither paused nor stopped.")
	}
	return err
}

func maySkip(caller resource.Caller, b *resource.Batch) error {
	if b.Kind != resource.BatchRollout {
		return resource.Invalid("skip", "Only a rollout can skip an item.").WithHint("Cancel the batch, and ask again.")
	}
	return mayResume(caller, b)
}
