package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// RestoreState makes a copy of an earlier version the current one, and returns the copy. The next run looks for
// whatever that version lacks. If it has to wait for a review, it returns the earlier version with that run.
func (s *Editor) RestoreState(
	ctx context.Context, caller resource.Caller, name string, version int,
) (*resource.StateVersion, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	var state *store.State
	_, err := s.Ledger.WithResource(ctx, name, func(tx *store.Tx, res *resource.Resource) (err error) {
		if err := res.NeedsState(); err != nil {
			return err
		}
		if err := s.Requests.Allows(ctx, tx.Queries, caller, res, resource.Apply); err != nil {
			return err
		}
		if err := s.Ledger.MakeWay(ctx, tx, res, resource.Apply); err != nil {
			return err
		}
		var e editing
		e, state, err = s.restoring(ctx, tx, res, version)
		if err != nil {
			return err
		}
		state.Run, err = s.edit(ctx, tx, caller, res, resource.HandEdit{Restore: state.Version}, e)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &state.StateVersion, nil
}

func (s *Editor) restoring(
	ctx context.Context, tx *store.Tx, res *resource.Resource, version int,
) (editing, *store.State, error) {
	state, err := tx.State(ctx, res.ID, version)
	if err != nil {
		return editing{}, nil, store.Missing(err, "state version", fmt.Sprint(version))
	}
	kept, lost, err := s.compareStates(ctx, tx.Queries, res, state.Version)
	if err != nil {
		return editing{}, nil, err
	}
	e := editing{
		asks: fmt.Sprintf("Make version %d of its state the current one.", state.Version),
		spec: res.Spec, objects: kept,
		entry: resource.AuditEntry{Action: "state.restore", Detail: fmt.Sprintf("version %d", state.Version)},
	}
	var lacking []string
	for _, object := range lost {
		e.objects, lacking = append(e.objects, losing(object)), append(lacking, object.Address)
	}
	if lacking != nil {
		e.asks += fmt.Sprintf(" It lacks %s.", resource.Few(lacking))
	}
	e.write = func() error {
		state.Source, state.RunID, res.UnsettledAt = store.StateRestored, "", new(resource.Now())
		res.Regain(kept)
		res.Lack(lost)
		return tx.AddState(ctx, res.ID, state)
	}
	return e, state, nil
}

// compareStates returns the objects of an earlier version, and those of the current one that it lacks.
func (s *Editor) compareStates(
	ctx context.Context, q store.Queries, res *resource.Resource, version int,
) (kept, lost []resource.Object, err error) {
	if s.Secrets.Vault == nil && !s.Policy.Mentions("objects") {
		return nil, nil, nil
	}
	earlier, err := s.Judge.Holdings(ctx, q, res, version)
	if err != nil {
		return nil, nil, err
	}
	// A restore is the remedy for a current state that cannot be read.
	present, _ := s.Judge.Holdings(ctx, q, res, 0)
	kept, lost = earlier.Objects, present.Objects
	for i, object := range kept {
		at := slices.IndexFunc(lost, func(current resource.Object) bool { return current.Address == object.Address })
		if at < 0 {
			kept[i].Action, kept[i].Before = resource.Import, nil
			continue
		}
		kept[i].Before, kept[i].WasSensitive = lost[at].Before, lost[at].WasSensitive
		lost = slices.Delete(lost, at, at+1)
	}
	return kept, lost, nil
}
