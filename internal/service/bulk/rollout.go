package bulk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// rollout is a resource.Rollout that has been worked out against the resources.
type rollout struct {
	blueprint string
	// tags is set if it brings only the required tags.
	tags bool
	// due are in the order in which they start.
	due, skipped []*upgrade
	stages       []resource.Stage
}

func (s *Desk) proposeRollout(
	ctx context.Context, q store.Queries, caller resource.Caller, asked resource.Rollout,
) (batch.Proposal, error) {
	proposal := batch.Proposal{Kind: resource.BatchRollout}
	r, err := s.workOut(ctx, q, caller, asked)
	if err != nil {
		return proposal, err
	}
	if err := r.obstacle(ctx, q); err != nil {
		return proposal, err
	}
	if len(r.due) == 0 && r.tags {
		return proposal, resource.Errorf(resource.CodeConflict, "There is nothing to retag.")
	} else if len(r.due) == 0 {
		return proposal, resource.Errorf(resource.CodeConflict, "There is nothing to upgrade.")
	}
	proposal.Title, proposal.Blueprint = r.title(), r.blueprint
	for _, u := range r.due {
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: u.order, Stage: u.Stage})
	}
	// What is skipped is listed as far as there is room.
	for _, u := range r.skipped[:min(len(r.skipped), resource.MaxBatchItems-len(r.due))] {
		order := request.Order{Request: resource.Request{Action: resource.Apply, Name: u.Name}}
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: order, Skipped: u.Skipped})
	}
	return proposal, nil
}

func (s *Desk) workOut(
	ctx context.Context, q store.Queries, caller resource.Caller, asked resource.Rollout,
) (*rollout, error) {
	asked, err := asked.Normalize()
	if err != nil {
		return nil, err
	}
	if err := s.checkKnown(ctx, q, asked); err != nil {
		return nil, err
	}
	all, err := s.outdated(ctx, q, caller, asked)
	if err != nil {
		return nil, err
	}
	// An environment that has left the configuration may still have resources.
	_, configured := s.Policy.Config().Environments[asked.Environment]
	if len(all) == 0 && asked.Environment != "" && !configured {
		return nil, resource.Invalid("environment", "There is no environment %.80q.", asked.Environment)
	}
	r := &rollout{blueprint: asked.Blueprint, tags: asked.Tags}
	for _, u := range all {
		if u.Skipped == nil {
			r.due = append(r.due, u)
		} else {
			r.skipped = append(r.skipped, u)
		}
	}
	if err := giveInputs(r.due, asked); err != nil {
		return nil, err
	}
	r.stages, err = s.stage(ctx, q, r.due)
	return r, err
}

// checkKnown refuses a mistyped name, which would otherwise read as nothing to upgrade or as nothing to skip.
func (s *Desk) checkKnown(ctx context.Context, q store.Queries, asked resource.Rollout) error {
	for _, name := range asked.Skip {
		if _, err := q.Resource(ctx, name); err != nil {
			return store.Missing(err, "resource", name)
		}
	}
	if asked.Blueprint == "" || strings.HasPrefix(asked.Blueprint, resource.GeneratedPrefix) {
		return nil
	}
	_, err := s.Catalog.Offered(ctx, q, asked.Blueprint)
	return err
}

// obstacle says why the rollout cannot start, or returns nil.
func (r *rollout) obstacle(ctx context.Context, q store.Queries) error {
	claim := store.Claim{Kinds: []resource.BatchKind{resource.BatchRollout}, Blueprint: r.blueprint}
	for _, u := range slices.Concat(r.due, r.skipped) {
		// One that is skipped as busy may be so with another rollout.
		if u.Skipped == nil || u.Skipped.Code != resource.CodeCancelled {
			claim.Names, claim.Owners = append(claim.Names, u.Name), append(claim.Owners, u.res.Owner)
		}
	}
	if err := refuseRival(ctx, q, claim); err != nil {
		return err
	}
	if len(r.due) > resource.MaxBatchItems {
		return resource.Invalid("rollout", "%d resources are outdated, and a rollout takes at most %d.",
			len(r.due), resource.MaxBatchItems).
			WithHint("Roll out to one environment, owner or region at a time.")
	}
	return refuseLacking(r.due)
}

func (r *rollout) title() string {
	if r.blueprint != "" && !r.tags {
		return fmt.Sprintf("Roll out %s %s", r.blueprint, r.due[0].ToLabel)
	}
	var names []string
	for _, u := range r.due {
		names = append(names, u.Name)
	}
	if r.tags {
		return title("Retag", names, "resources")
	}
	return title("Upgrade", names, "resources")
}
