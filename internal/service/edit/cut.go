package edit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// Cut ends the references of one resource to another, and returns the first. Its inputs keep their values, so nothing
// changes in the cloud. A request of its that has not begun to apply is cancelled. If the cut has to wait for a review,
// that is the resource's active run.
func (s *Editor) Cut(
	ctx context.Context, caller resource.Caller, sourceName, userName string,
) (*resource.Resource, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	source, err := s.Ledger.Resource(ctx, sourceName)
	if err != nil {
		return nil, err
	}
	return s.Ledger.WithResource(ctx, userName, func(tx *store.Tx, user *resource.Resource) error {
		users, err := tx.Dependents(ctx, source.Name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(users, func(found resource.Dependent) bool { return found.Name == user.Name }) {
			return resource.Errorf(resource.CodeConflict, "%s does not refer to %s.", user.Name, source.Name)
		}
		if user.IsMember() {
			return user.RefuseAsMember("tied to " + source.Name)
		}
		if err := s.callOff(ctx, tx, caller, user); err != nil {
			return err
		}
		// Only the request that has just been cancelled referred to it.
		if user.Retired() || !slices.Contains(user.DependsOn, source.Name) {
			entry := resource.AuditEntry{Action: "reference.cut", Resource: user.Name, Detail: "to " + source.Name}
			return errors.Join(tx.Audit(ctx, caller, entry), s.Notices.Tell(ctx, tx, user, cutNews(user, source.Name)))
		}
		e, err := s.cutting(ctx, tx, user, source.Name, caller.User)
		if err != nil {
			return err
		}
		_, err = s.edit(ctx, tx, caller, user, resource.HandEdit{Cut: source.Name}, e)
		return err
	})
}

func (s *Editor) cutting(
	ctx context.Context, tx *store.Tx, user *resource.Resource, source, author string,
) (editing, error) {
	spec := user.Spec
	spec.References = maps.Clone(spec.References)
	maps.DeleteFunc(spec.References, func(_, reference string) bool { return strings.HasPrefix(reference, source+".") })
	write := func() (err error) {
		user.Spec = spec
		user.Revision, err = tx.AddRevision(ctx, user.ID, spec, author)
		if err != nil {
			return err
		}
		return s.Notices.Tell(ctx, tx, user, cutNews(user, source))
	}
	objects, err := s.Judge.ObjectsForRules(ctx, tx.Queries, user)
	return editing{
		asks: fmt.Sprintf("End its references to %s, which can then be destroyed.", source),
		spec: spec, objects: objects,
		entry: resource.AuditEntry{Action: "reference.cut", Detail: "to " + source}, write: write,
	}, err
}

func cutNews(user *resource.Resource, source string) *resource.Notification {
	return &resource.Notification{
		Topic: "drift", Severity: "high",
		Title:       fmt.Sprintf("%s no longer refers to %s", user.Name, source),
		Description: "An administrator ended that, so " + source + " may be destroyed. The inputs keep their values.",
		Scope:       fmt.Sprintf("%s/cut/%s/%d", user.ID, source, user.Revision),
	}
}

// callOff cancels a resource's unfinished run, or refuses if that takes a worker.
func (s *Editor) callOff(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource) error {
	run, err := tx.LockActiveRun(ctx, res.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := run.Cancel(caller.User, resource.Now()); err != nil {
		return err
	}
	if !run.Status.Finished() {
		return res.Allows(resource.Apply)
	}
	return s.Ledger.Save(ctx, tx, res, run)
}
