package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeUnsure means that a worker died during a create, and Rigger cannot tell whether the object exists.
// Next step: look for it. If it is still being created, retry later. Otherwise forget its address, and retry.
const codeUnsure = "recovery_unsure"

// absent matches the ways in which importers say that there is no such object.
var absent = regexp.MustCompile(`(?i)non-existent|not ?found|couldn't find|could not find|empty result|does not exist|NoSuch|no \w+ found`)

// settleIntents finds out, for each create that was sent and never answered, whether it made an object: by the name
// that it planned, else by the resource's tag. What neither can tell stops the run for a person.
func (j *job) settleIntents(ctx context.Context, intents []terraform.Create, plan *resource.Plan) error {
	var doubts []string
	for i, intent := range intents {
		found, doubt, err := j.seek(ctx, intent, intents[i:])
		switch {
		case err != nil:
		case found != nil:
			// An import cannot read back what was only sent, such as a password or a public key.
			attributes, _ := found.Change.Before.(map[string]any)
			for name, sent := range intent.Planned {
				_, plain := sent.(string)
				if (attributes[name] == nil || j.steersProvider(name)) && (plain || sent == true || sent == false) {
					attributes[name] = sent
				}
			}
			intent.Attributes, _ = json.Marshal(attributes) // They were decoded from JSON.
			intent.Tainted = j.blueprint.Manifest.Allow.Provisioners
			err = j.restoreObject(ctx, intent)
		case doubt == "" || intent.Errors != nil && !anyMatches(unanswered, intent.Errors):
			j.runLog.infof("The interrupted create of %s has left nothing in the way.", intent.Address)
			err = j.giveUpOn(ctx, intent)
		default:
			// With its address, a person can have it forgotten.
			journal{j}.Update(intent)
			doubts = append(doubts, fmt.Sprintf("%s%s, as %s", intent.Address, plannedAs(plan, intent.Address), doubt))
		}
		if err != nil {
			return err
		}
	}
	if doubts == nil {
		return nil
	}
	return resource.Errorf(codeUnsure, "An attempt was interrupted in the middle of a create, and Rigger cannot tell whether this exists: %s.", strings.Join(doubts, "; ")).
		WithHint("Look for it. If it is still being created, retry once it is ready. Otherwise forget it and retry, which leaves it as it is: "+
			"choose More, Forget an object in the portal, or run rigger state forget %s ADDRESS.", j.run.ResourceName)
}

// steersProvider reports whether an argument is kept in the state alone, so that an import can only guess it.
func (j *job) steersProvider(argument string) bool {
	return j.dialect.Conventions != nil && j.dialect.Conventions.Local.MatchString(argument)
}

// seek returns the object that a create made or, if it finds none, why there may be one all the same.
func (j *job) seek(ctx context.Context, intent terraform.Create, pending []terraform.Create) (found *tfjson.ResourceChange, doubt string, err error) {
	site := j.sentry.site(j.sentry.home())
	tagged := j.dialect.Labels.Holder(intent.Planned) == j.run.ResourceID
	if id := site.LookupOf(identity.Object{Type: intent.Type, Values: intent.Planned}).ID; id != "" {
		found, err := j.probe(ctx, intent, id)
		switch {
		case err != nil && (!resource.IsFinal(err) || ctx.Err() != nil):
			return nil, "", err
		case err != nil:
			return nil, "looking for it failed (" + strings.TrimSuffix(j.explain(err).Message, ".") + ")", nil
		case found == nil:
			return nil, "", nil
		case tagged && j.dialect.Labels.Holder(found.Change.Before) == j.run.ResourceID, !tagged && !anyMatches(taken, intent.Errors):
			return found, "", nil
		case j.dialect.Labels.Holder(found.Change.Before) == "":
			return nil, "an object of that name is there without Rigger's tag, and may be somebody else's", nil
		}
		return nil, "", nil
	}
	if tagged {
		if found, err = j.seekByTag(ctx, intent, pending, j.dialect.RegionOf(intent.Planned, site.Region)); found != nil || err != nil {
			return found, "", err
		}
	}
	if j.blueprint.CanRepeat(intent.Type) || tagged && site.Table.Of(intent.Type).FoundByTag() {
		return nil, "", nil
	}
	return nil, "it has no name that is known beforehand, and no search by tag is sure to show it", nil
}

// seekByTag takes one of the tagged objects that fit a create, unless there are more of them than such creates.
func (j *job) seekByTag(ctx context.Context, intent terraform.Create, pending []terraform.Create, region string) (*tfjson.ResourceChange, error) {
	ids, err := j.unheldIDs(ctx, intent.Type, region)
	if err != nil {
		return nil, err
	}
	labels := intent.Planned[j.dialect.Labels.All()]
	var fitting []*tfjson.ResourceChange
	var names []string
	for _, id := range ids {
		found, err := j.probe(ctx, intent, id)
		if err != nil && (!resource.IsFinal(err) || ctx.Err() != nil) {
			return nil, err
		}
		if found != nil && !found.Change.Actions.Replace() && reflect.DeepEqual(cloud.Value(found.Change.Before, j.dialect.Labels.All()), labels) {
			if name := cloud.Text(found.Change.Before, "id"); !slices.Contains(names, name) {
				fitting, names = append(fitting, found), append(names, name)
			}
		}
	}
	alike := slices.DeleteFunc(slices.Clone(pending), func(other terraform.Create) bool {
		return other.Type != intent.Type || !reflect.DeepEqual(other.Planned[j.dialect.Labels.All()], labels)
	})
	switch {
	case len(fitting) == 0:
		return nil, nil
	case len(fitting) > len(alike):
		return nil, j.ambiguous(strings.Join(names, ", "))
	}
	return fitting[max(0, slices.IndexFunc(fitting, func(found *tfjson.ResourceChange) bool { return found.Change.Actions.NoOp() }))], nil
}

// unheldIDs returns the import ids of what carries the resource's tag, is not in the state, and may be of a type.
func (j *job) unheldIDs(ctx context.Context, objectType, region string) (ids []string, err error) {
	session := j.session.Region(region)
	live, err := j.taggedIn(ctx, session)
	if locator, ok := session.(cloud.Locator); ok && err == nil {
		var located []cloud.Object
		if located, err = locator.Locate(ctx, j.run.ResourceID, objectType); err == nil {
			located, err = j.remembered(ctx, located)
		}
		live = append(live, located...)
	}
	for _, object := range live {
		switch {
		case object.Backup, slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool {
			return same(held, object) || held.ID != "" && slices.Contains(object.Spellings, held.ID)
		}):
		case object.Type == objectType:
			ids = append(ids, object.ID)
		case object.Type == "" && !object.Unique:
			ids = append(ids, object.ARN, object.ARN[strings.LastIndexAny(object.ARN, "/:")+1:])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), err
}

// probe plans to import an id at a create's address, and returns what the provider read. It is nil if there is no such
// object, or the state has it.
func (j *job) probe(ctx context.Context, intent terraform.Create, id string) (found *tfjson.ResourceChange, err error) {
	if region := cloud.Text(intent.Planned, "region"); region != "" && region != j.attempt.Wanted.Region && !strings.Contains(id, "/"+region+"/") {
		id += "@" + region
	}
	err = j.state.without(intent.Address, func() error {
		planned, err := j.workspace.Plan(ctx, terraform.PlanOptions{Imports: map[string]string{intent.Address: id}, Targets: []string{intent.Address}, Quiet: true})
		if err != nil {
			return err
		}
		for _, change := range planned.Raw.ResourceChanges {
			if change.Address == intent.Address && change.Change.Importing != nil {
				found = change
			}
		}
		return nil
	})
	var values any
	if found != nil {
		values = found.Change.Before
	}
	if waiting := j.unready(values, err); waiting != nil {
		return nil, waiting
	}
	if resource.IsFinal(err) && absent.MatchString(err.Error()) || found != nil && slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool {
		return held.Type == intent.Type && held.ID != "" && held.ID == cloud.Text(found.Change.Before, "id")
	}) {
		return nil, nil
	}
	return found, err
}

// plannedAs gives the texts by which a person could know an object. The plan's summary has no sensitive ones.
func plannedAs(plan *resource.Plan, address string) string {
	const most, longest = 8, 100
	var traits []string
	for _, change := range plan.Changes {
		for _, attribute := range change.Attributes {
			if text, ok := attribute.After.(string); ok && change.Address == address && text != "" && len(text) <= longest && len(traits) < most {
				traits = append(traits, fmt.Sprintf("%s = %q", attribute.Path, text))
			}
		}
	}
	if traits == nil {
		return ""
	}
	return " (" + strings.Join(traits, ", ") + ")"
}
