package bulk

import (
	"context"
	"errors"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// fileKinds are the batches that say what should exist, and so cannot share a resource.
var fileKinds = []resource.BatchKind{resource.BatchApply, resource.BatchDestroy}

// claimNames refuses resources that are not the caller's, and then those on which another file is at work.
func claimNames(ctx context.Context, q store.Queries, caller resource.Caller, names []string) error {
	for _, name := range names {
		res, err := q.Resource(ctx, name)
		switch {
		case errors.Is(err, store.ErrNotFound) || err == nil && (res.Retired() || res.Name != name):
			continue
		case err != nil:
			return err
		}
		refusal, refused := errors.AsType[*resource.Error](access.MayChange(caller, res))
		if refused {
			return &batch.Refusal{Name: name, Cause: refusal}
		}
	}
	return refuseRival(ctx, q, store.Claim{Kinds: fileKinds, Names: names})
}

func proposeFile(
	ctx context.Context, q store.Queries, caller resource.Caller, declared []request.Order,
) (batch.Proposal, error) {
	proposal := batch.Proposal{Kind: resource.BatchApply}
	var names []string
	for _, order := range declared {
		names = append(names, resource.Fold(order.Name))
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: order})
	}
	proposal.Title = title("Apply", names, "resources")
	return proposal, claimNames(ctx, q, caller, names)
}

// proposeDestroy only lists what is gone already, so that a destroy which is asked again goes on where it ended.
func proposeDestroy(
	ctx context.Context, q store.Queries, caller resource.Caller, typed []string, force bool,
) (batch.Proposal, error) {
	proposal := batch.Proposal{Kind: resource.BatchDestroy}
	var names []string
	for _, text := range typed {
		name, err := resource.ParseName(text)
		if err != nil {
			return proposal, err
		}
		entry := batch.Entry{Order: request.Order{Request: resource.Request{Action: resource.Destroy, Name: name}}}
		if force {
			entry.Order.Force = &force
		}
		res, err := q.Resource(ctx, name)
		switch {
		case errors.Is(err, store.ErrNotFound) || err == nil && (res.Retired() || res.Name != name):
			entry.Skipped = resource.Errorf(resource.CodeNotFound, "It does not exist.")
		case err != nil:
			return proposal, err
		default:
			entry.Order.ResourceID = res.ID
		}
		names, proposal.Entries = append(names, name), append(proposal.Entries, entry)
	}
	proposal.Title = title("Destroy", names, "resources")
	return proposal, claimNames(ctx, q, caller, names)
}

// proposeAdoption goes on past an object that is refused, since no object depends on another's adoption.
func proposeAdoption(
	ctx context.Context, q store.Queries, caller resource.Caller, requests []resource.Request,
) (batch.Proposal, error) {
	proposal := batch.Proposal{Kind: resource.BatchAdopt, KeepGoing: true}
	if err := access.RequireAdmin(caller); err != nil {
		return proposal, err
	}
	var ids []string
	bearers := map[string]bool{}
	for _, one := range requests {
		if resource.Fold(string(one.Action)) != string(resource.Adopt) || one.IntoBlueprint() {
			return proposal, resource.Invalid("adopt", "Each entry of adopt is the adoption of one object, by its cloud_id.")
		}
		one.Name = resource.Fold(one.Name)
		if bearers[one.Name] {
			return proposal, resource.Invalid("adopt", "Two objects would have the name %.80q.", one.Name).
				WithHint("Adopt one of them by itself, under another name.")
		}
		bearers[one.Name] = true
		ids = append(ids, one.CloudID)
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: request.Order{Request: one}})
	}
	proposal.Title = title("Adopt", ids, "objects")
	return proposal, refuseRival(ctx, q, store.Claim{Kinds: []resource.BatchKind{resource.BatchAdopt}, CloudIDs: ids})
}

func title(verb string, names []string, plural string) string {
	if len(names) == 1 {
		return fmt.Sprintf("%s %.100s", verb, names[0])
	}
	return fmt.Sprintf("%s %d %s", verb, len(names), plural)
}
