package worker

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

var (
	// unanswered matches the errors of a create that may have gone through all the same.
	unanswered = regexp.MustCompile(`(?i)cancell?ed|deadline exceeded|StatusCode: (5\d\d|0)\b|Error 5\d\d\b|request send failed|\bEOF\b|connection (reset|refused)|timeout`)
	// taken matches those of a create that may have run into the object of its own first call.
	taken = regexp.MustCompile(`(?i)already ?(exist|own)|duplicate|ResourceInUse`)
)

func anyMatches(pattern *regexp.Regexp, texts []string) bool {
	return slices.ContainsFunc(texts, pattern.MatchString)
}

// replay empties the create journal. Each object that a provider returned goes into the state, and each create without
// a result is looked into. It reports whether the state has gained anything.
func (j *job) replay(ctx context.Context) (gained bool, err error) {
	creates, err := journal{j}.read(ctx)
	if err != nil {
		return false, err
	}
	before := j.state.parsed()
	var open []terraform.Create
	for _, create := range creates {
		refused := create.Errors != nil && !anyMatches(unanswered, create.Errors) && !anyMatches(taken, create.Errors)
		switch {
		case create.Attributes != nil && create.Address != "":
			err = j.restoreObject(ctx, create)
		case create.Attributes == nil && (refused || blueprint.StateOnly(create.Type)):
			err = j.control.Settle(ctx, j.lease, work.Settlement{ID: create.ID})
		default:
			open = append(open, create)
		}
		if err != nil {
			return false, err
		}
	}
	if err := j.settleOpen(ctx, open); err != nil {
		return false, err
	}
	if j.state.parsed() == before {
		return false, nil
	}
	// Only a refresh tells the state what depends on what, which orders the deletion of objects that the module has dropped.
	return true, j.refresh(ctx)
}

// settleOpen deals with the creates that lack an address or a result. All that they build on is in the state by now, so
// a plan gives their places the very values that the providers were sent.
func (j *job) settleOpen(ctx context.Context, open []terraform.Create) error {
	open = slices.DeleteFunc(open, func(create terraform.Create) bool {
		return create.Attributes != nil && slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return j.isObjectOf(create, held) })
	})
	if len(open) == 0 {
		return nil
	}
	planned, err := j.workspace.Plan(ctx, terraform.PlanOptions{Quiet: true})
	if err != nil {
		return err
	}
	places := slices.DeleteFunc(slices.Clone(planned.Raw.ResourceChanges), func(change *tfjson.ResourceChange) bool {
		return !slices.Contains(change.Change.Actions, tfjson.ActionCreate) ||
			slices.ContainsFunc(open, func(create terraform.Create) bool { return create.Address == change.Address })
	})
	var intents []terraform.Create
	for _, create := range open {
		if create.Address == "" {
			create.Address, places = choosePlace(create, places)
			// Terraform never said that it was done, so its provisioners may not be.
			create.Tainted = create.Tainted || j.blueprint.Manifest.Allow.Provisioners
		}
		if create.Attributes == nil {
			intents = append(intents, create)
		} else if err := j.restoreObject(ctx, create); err != nil {
			return err
		}
	}
	return j.settleIntents(ctx, intents, &planned.Plan)
}

// choosePlace returns the address whose planned values agree best with a create's, and the places that are left. Among
// equals any will do, since nothing was built on the object. Without a place it gets one that the next plan deletes.
func choosePlace(create terraform.Create, places []*tfjson.ResourceChange) (string, []*tfjson.ResourceChange) {
	best, fewest := -1, 0
	for i, place := range places {
		differences := 0
		for name, sent := range create.Planned {
			if !reflect.DeepEqual(sent, cloud.Value(place.Change.After, name)) {
				differences++
			}
		}
		if place.Type == create.Type && (best < 0 || differences < fewest) {
			best, fewest = i, differences
		}
	}
	if best < 0 {
		return fmt.Sprintf("%s.recovered_%.8s", create.Type, create.ID), places
	}
	address := places[best].Address
	return address, slices.Delete(places, best, best+1)
}

func attributesOf(create terraform.Create) (attributes map[string]any) {
	_ = exact.Unmarshal(create.Attributes, &attributes) // They were encoded from an object.
	return attributes
}

// isObjectOf reports whether a state's object is the one that a create made. An id such as a password's "none" tells nothing.
func (j *job) isObjectOf(create terraform.Create, held statefile.Object) bool {
	attributes := attributesOf(create)
	if held.Type != create.Type || create.Address != "" && held.Address != create.Address {
		return false
	}
	return held.ID != "" && held.ID == attributes["id"] && !blueprint.StateOnly(create.Type) || reflect.DeepEqual(held.Attributes, attributes)
}

// restoreObject puts a create's object into the state, unless it is there, and takes the create out of the journal.
func (j *job) restoreObject(ctx context.Context, create terraform.Create) error {
	if !slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return j.isObjectOf(create, held) }) {
		current, _ := j.state.load(ctx)
		// What is at the address may have been waiting for its successor. If it is gone, the refresh says so.
		data, err := statefile.With(current, create.Made, !blueprint.StateOnly(create.Type))
		if err == nil {
			err = j.state.store(ctx, data, rescued)
		}
		if err != nil {
			return err
		}
		recoveries.WithLabelValues("imported").Inc()
		if id := cloud.Text(attributesOf(create), "id"); j.dialect.Holds(create.Type) {
			j.runLog.warnf("Recovered %s (%s), which an earlier attempt left in %s.", create.Address, id, j.dialect.Name)
		} else {
			j.runLog.warnf("Recovered %s, which an earlier attempt made.", create.Address)
		}
	}
	return j.control.Settle(ctx, j.lease, work.Settlement{ID: create.ID})
}
