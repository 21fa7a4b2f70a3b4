package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeAmbiguous means that an object has the resource's tag, but Rigger did not make it or cannot place it.
// Next step: remove the tag from it, and retry.
const codeAmbiguous = "recovery_ambiguous"

// recover brings into the state what it lacks, so that the plan neither creates that again nor, in a destroy, overlooks
// it: first what the create journal tells of, then what else carries the resource's tag and can be its own.
func (j *job) recover(ctx context.Context) error {
	limits := j.config.Worker
	if since := j.attempt.Resource.UnsettledAt; since != nil && time.Since(*since) < limits.ApplyTimeout+stopGrace+limits.Settle {
		j.runLog.infof("An earlier attempt did not finish. Giving %s %s to list what it left.", j.dialect.Name, limits.Settle)
		if err := periodic.Sleep(ctx, limits.Settle); err != nil {
			return err
		}
	}
	// What an abandoned update made may have no place in this run's revision.
	past, err := j.control.Past(ctx, j.lease)
	begun := past.Begun
	if err == nil && begun != 0 && begun != j.run.Revision && j.attempt.Resource.UnsettledAt != nil {
		if err = j.under(ctx, begun, j.takeIn); err == nil {
			return nil
		}
	}
	if err != nil && (!resource.IsFinal(err) || resource.CodeOf(err) == codeUnsure) {
		return err
	}
	return j.takeIn(ctx)
}

func (j *job) takeIn(ctx context.Context) error {
	_, err := j.replay(ctx)
	if err == nil {
		err = j.awaitTainted(ctx)
	}
	if err == nil {
		err = j.takeInTagged(ctx)
	}
	return cmp.Or(j.unready(nil, err), err)
}

func (j *job) takeInTagged(ctx context.Context) error {
	live, err := j.tagged(ctx)
	if err != nil {
		return err
	}
	if err := j.keepTainted(ctx, live); err != nil {
		return err
	}
	lacking, namesakes, err := j.lacking(ctx, live)
	if err != nil {
		return err
	}
	if len(lacking) == 0 && (len(namesakes) == 0 || j.attempt.Resource.UnsettledAt == nil) {
		j.runLog.infof("The state holds everything that carries this resource's tag.")
		return nil
	}
	if err := j.refuseCopies(ctx, lacking); err != nil {
		return err
	}
	return j.importLacking(ctx, lacking, namesakes)
}

// lacking returns the live objects that the state should hold and does not. Backups, and objects of other types that
// copied the tags, are not the blueprint's to take. What the provider has reported gone is left out too, or returned as
// a namesake if an unfinished attempt could have made another object under the same name.
func (j *job) lacking(ctx context.Context, live []cloud.Object) (lacking, namesakes []cloud.Object, _ error) {
	unheld := slices.DeleteFunc(slices.Clone(live), func(object cloud.Object) bool {
		return object.Backup || !slices.Contains(j.blueprint.ResourceTypes(), object.Type) ||
			slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return same(held, object) })
	})
	if len(unheld) == 0 {
		return nil, nil, nil
	}
	past, err := j.control.Past(ctx, j.lease)
	gone, lacking := split(unheld, among(past.Deleted))
	return lacking, slices.DeleteFunc(gone, func(object cloud.Object) bool { return object.Unique }), err
}

// tagged lists what carries the resource's tag, with the type and import id of each where the blueprint knows them.
func (j *job) tagged(ctx context.Context) ([]cloud.Object, error) { return j.taggedIn(ctx, j.session) }

func (j *job) taggedIn(ctx context.Context, session cloud.Session) ([]cloud.Object, error) {
	objects, err := session.Find(ctx, j.run.ResourceID)
	if err != nil {
		return nil, err
	}
	table := j.blueprint.Kinds()
	for i, object := range objects {
		if object.Type == "" {
			objects[i].Type, objects[i].ID = table.Identify(object.ARN)
		}
	}
	return j.remembered(ctx, objects)
}

// remembered leaves out what the state was told to forget. That keeps its tag, and a sweep lists it as a stray.
func (j *job) remembered(ctx context.Context, objects []cloud.Object) ([]cloud.Object, error) {
	past, err := j.control.Past(ctx, j.lease)
	if slices.Contains(past.Forgotten, "") {
		// Anything that the state lacks may be what was forgotten.
		objects = slices.DeleteFunc(objects, func(object cloud.Object) bool {
			return !slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return same(held, object) })
		})
	}
	return slices.DeleteFunc(objects, among(past.Forgotten)), err
}

func same(held statefile.Object, live cloud.Object) bool {
	return held.ARN != "" && held.ARN == live.ARN || held.ID != "" && held.Type == live.Type && held.ID == live.ID
}

// keepTainted spares the objects whose only fault is that Terraform stopped waiting for them. With provisioners a
// taint can mean unfinished set-up, so it stands.
func (j *job) keepTainted(ctx context.Context, live []cloud.Object) error {
	if j.run.Action == resource.Destroy || j.blueprint.Manifest.Allow.Provisioners {
		return nil
	}
	for _, held := range j.state.parsed().Objects {
		if !held.Tainted || held.Deposed || !slices.ContainsFunc(live, func(object cloud.Object) bool { return same(held, object) }) {
			continue
		}
		if err := j.workspace.Untaint(ctx, held.Address); err != nil {
			return err
		}
		recoveries.WithLabelValues("untainted").Inc()
		j.runLog.warnf("Recovered %s (%s): it is alive, so it is kept although its creation was interrupted.", held.Address, held.ID)
	}
	return nil
}

func (j *job) importLacking(ctx context.Context, lacking, namesakes []cloud.Object) error {
	// An address cannot be imported while the state still has its dead predecessor.
	if len(j.state.parsed().Objects) > 0 {
		if err := j.refresh(ctx); err != nil {
			return err
		}
	}
	planned, err := j.workspace.Plan(ctx, terraform.PlanOptions{})
	if err != nil {
		return err
	}
	matches, err := j.match(planned.Raw.ResourceChanges, lacking)
	if err != nil {
		return err
	}
	for _, found := range matches {
		if err := j.importAt(ctx, found); err != nil {
			return err
		}
	}
	for _, object := range namesakes {
		if err := j.importNamesake(ctx, planned.Raw.ResourceChanges, object); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) importAt(ctx context.Context, found recovered) error {
	if err := j.workspace.Import(ctx, found.address, found.id); err != nil {
		return err
	}
	recoveries.WithLabelValues("imported").Inc()
	j.runLog.warnf("Recovered %s (%s), which an earlier attempt left in %s.", found.address, found.id, j.dialect.Name)
	return j.keepFinalCopy(ctx, found.address)
}

// importNamesake leaves it to the provider whether a name is only still listed, or is a new object's. It asks only if
// a create is in doubt and the plan has a place that is still free, for otherwise no attempt can have made one.
func (j *job) importNamesake(ctx context.Context, changes []*tfjson.ResourceChange, object cloud.Object) error {
	past, err := j.control.Past(ctx, j.lease)
	if err != nil {
		return err
	}
	free := slices.DeleteFunc(slices.Clone(changes), func(change *tfjson.ResourceChange) bool {
		return slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return held.Address == change.Address })
	})
	if matches, _ := j.match(free, []cloud.Object{object}); past.InDoubt(object.Type) && len(matches) == 1 {
		j.runLog.infof("%s lists %s, which was deleted. Asking whether it has been made again.", j.dialect.Name, object.ID)
		if err := j.importAt(ctx, matches[0]); resource.CodeOf(err) != cloud.CodeObjectNotFound {
			return err
		}
	}
	j.runLog.infof("%s is gone, although %s still lists it.", object.ID, j.dialect.Name)
	return nil
}

type recovered struct{ address, id string }

// match pairs each object with the one address that a plan would create it at. Where a type has several addresses, the
// tags in the plan tell them apart. Anything short of one to one is for a person to settle.
func (j *job) match(changes []*tfjson.ResourceChange, lacking []cloud.Object) ([]recovered, error) {
	var matches []recovered
	for _, object := range lacking {
		var places []*tfjson.ResourceChange
		for _, change := range changes {
			if change.Type == object.Type && change.Change.Actions.Create() {
				places = append(places, change)
			}
		}
		if len(places) > 1 {
			places = slices.DeleteFunc(places, func(change *tfjson.ResourceChange) bool { return !j.carries(object, change) })
		}
		if len(places) != 1 || slices.ContainsFunc(matches, func(other recovered) bool { return other.address == places[0].Address }) {
			rivals := slices.DeleteFunc(slices.Clone(lacking), func(other cloud.Object) bool { return other.Type != object.Type })
			return nil, j.ambiguous(j.besideHeld(rivals))
		}
		matches = append(matches, recovered{places[0].Address, object.ID})
	}
	return matches, nil
}

// besideHeld names some objects, and then those of their types that the state has, so that a person can tell them apart.
func (j *job) besideHeld(objects []cloud.Object) string {
	listed := names(objects)
	for _, held := range j.state.parsed().Objects {
		if held.ID != "" && slices.ContainsFunc(objects, func(object cloud.Object) bool { return object.Type == held.Type }) {
			listed += fmt.Sprintf("; it has %s as %s", held.ID, held.Address)
		}
	}
	return listed
}

func (j *job) ambiguous(objects string) error {
	return resource.Errorf(codeAmbiguous, "Rigger cannot tell where these belong. They carry this resource's tag and are not in its state: %s.", objects).
		WithHint("In %s, remove the %s tag from each one that is not part of this resource, then retry.", j.dialect.Name, j.dialect.Labels.ID)
}

func (j *job) carries(object cloud.Object, change *tfjson.ResourceChange) bool {
	after, _ := change.Change.After.(map[string]any)
	tags, _ := after[j.dialect.Labels.Given()].(map[string]any)
	for key, value := range tags {
		if object.Tags[key] != value {
			return false
		}
	}
	return true
}

func names(objects []cloud.Object) string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = cmp.Or(object.ID, object.ARN)
	}
	return strings.Join(ids, ", ")
}
