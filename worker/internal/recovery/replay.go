package recovery

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// replay empties the journal. Each object that a provider returned goes into the state, and each create without a
// result is looked into.
func (r Recovery) replay(ctx context.Context) error {
	creates, err := r.Journal.read(ctx)
	if err != nil {
		return err
	}
	if err := r.reportHeld(ctx, creates); err != nil {
		return err
	}
	before := r.State.Parsed()
	var open []terraform.Create
	for _, create := range creates {
		refused := !create.Unanswered() && !create.Collided()
		switch {
		case create.Attributes != nil && create.Address != "":
			err = r.restore(ctx, create)
		case create.Attributes == nil && (refused || blueprint.StateOnly(create.Type)):
			err = r.Journal.settle(ctx, work.Settlement{ID: create.ID})
		default:
			open = append(open, create)
		}
		if err != nil {
			return err
		}
	}
	if err := r.settleOpen(ctx, open); err != nil || r.State.Parsed() == before {
		return err
	}
	// Only a refresh tells the state what depends on what, which orders the deletion of what the module has dropped.
	return terraform.Refresh(ctx, r.Workspace)
}

// settleOpen deals with the creates that lack an address or a result. All that they build on is in the state by now, so
// a plan gives their places the very values that the providers were sent.
func (r Recovery) settleOpen(ctx context.Context, open []terraform.Create) error {
	open = slices.DeleteFunc(open, func(create terraform.Create) bool {
		return create.Attributes != nil && r.hasMade(create)
	})
	if len(open) == 0 {
		return nil
	}
	planned, err := r.Workspace.Plan(ctx, terraform.PlanOptions{Replace: r.Replacing, Quiet: true})
	if err != nil {
		return err
	}
	places := slices.DeleteFunc(slices.Clone(planned.Raw.ResourceChanges), func(change *tfjson.ResourceChange) bool {
		return !slices.Contains(change.Change.Actions, tfjson.ActionCreate) ||
			slices.ContainsFunc(open, func(create terraform.Create) bool { return create.Address == change.Address })
	})
	vacantFirst(places)
	var intents []terraform.Create
	for _, create := range open {
		if create.Address == "" {
			create.Address, places = choosePlace(create, places, planned.Elsewhere)
			// Terraform never said that it was done, so its provisioners may not be.
			create.Tainted = create.Tainted || r.provisions()
		}
		if create.Attributes == nil {
			intents = append(intents, create)
			err = r.reportSent(ctx, create, planned.Raw)
		} else {
			err = r.restore(ctx, create)
		}
		if err != nil {
			return err
		}
	}
	return r.settleIntents(ctx, intents, &planned.Plan)
}

// choosePlace returns the address whose planned values agree best with a create's, and the places that are left. Among
// equals any will do, since nothing was built on the object. Without a place it gets one that the next plan deletes.
func choosePlace(
	create terraform.Create, places []*tfjson.ResourceChange, elsewhere map[string]string,
) (string, []*tfjson.ResourceChange) {
	best, fewest := -1, 0
	for i, place := range places {
		differences := 0
		for name, sent := range create.Planned {
			if !reflect.DeepEqual(sent, cloud.Value(place.Change.After, name)) {
				differences++
			}
		}
		alike := place.Type == create.Type && elsewhere[place.Address] == create.Account
		if alike && (best < 0 || differences < fewest) {
			best, fewest = i, differences
		}
	}
	if best < 0 {
		return fmt.Sprintf("%s.recovered_%.8s", create.Type, create.ID), places
	}
	address := places[best].Address
	return address, slices.Delete(places, best, best+1)
}

// madeBy returns a test for the object that a create made. An id such as a password's "none" tells nothing.
func madeBy(create terraform.Create) func(statefile.Object) bool {
	values := create.Values()
	return func(held statefile.Object) bool {
		if held.Type != create.Type || create.Address != "" && held.Address != create.Address {
			return false
		}
		sameID := held.ID != "" && held.ID == values["id"] && !blueprint.StateOnly(create.Type)
		return sameID || reflect.DeepEqual(held.Attributes, values)
	}
}

// restore puts a create's object into the state, unless it is there, and takes the create out of the journal.
func (r Recovery) restore(ctx context.Context, create terraform.Create) error {
	if !r.hasMade(create) {
		// Any alias in its account will do. Terraform puts in that of its block, if it has one.
		for _, alias := range r.Resource.OtherAccounts() {
			if alias.AccountID == create.Account {
				create.Alias = alias.Name
			}
		}
		err := r.State.Edit(ctx, func(data []byte) ([]byte, error) {
			// What is at the address may have been waiting for its successor. If it is gone, the refresh says so.
			return statefile.With(data, create.Made, !blueprint.StateOnly(create.Type))
		})
		if err != nil {
			return err
		}
		r.announce(create.Address, create.Type, cloud.Text(create.Values(), "id"))
	}
	if err := r.Made(ctx, create.Address); err != nil {
		return err
	}
	return r.Journal.settle(ctx, work.Settlement{ID: create.ID})
}

// settleIntents finds out, for each create that was sent and never answered, whether it made an object. What it cannot
// tell stops the run for a person.
func (r Recovery) settleIntents(ctx context.Context, intents []terraform.Create, plan *resource.Plan) error {
	var doubts []string
	for i, intent := range intents {
		found, doubt, err := r.seek(ctx, intent, intents[i:])
		switch {
		case err != nil:
		case found != nil:
			err = r.restore(ctx, r.completed(intent, found))
		case doubt == "" || !intent.Unanswered():
			r.Log.Infof("The interrupted create of %s has left nothing in the way.", intent.Address)
			// The cloud may yet list an object, which its tag can then bring in.
			err = r.Journal.settle(ctx, work.Settlement{ID: intent.ID, Doubt: intent.Type})
		default:
			// With its address, a person can have it forgotten.
			<-r.Journal.Update(intent)
			doubts = append(doubts, fmt.Sprintf("%s%s, as %s", intent.Address, plannedAs(plan, intent.Address), doubt))
		}
		if err != nil {
			return err
		}
	}
	if doubts == nil {
		return nil
	}
	return resource.Errorf(CodeUnsure, "An attempt was interrupted in the middle of a create, "+
		"and Rigger cannot tell whether this exists: %s.", strings.Join(doubts, "; ")).
		WithHint("Look for it. If it is still being created, retry once it is ready. Otherwise forget it and retry, "+
			"which leaves it as it is: choose More, Forget an object in the portal, "+
			"or run rigger state forget %s ADDRESS.", r.Run.ResourceName)
}

// completed gives a create the object that it is found to have made. An import cannot read back what was only sent,
// such as a password or a public key, and only guesses at what is kept in the state alone.
func (r Recovery) completed(intent terraform.Create, found map[string]any) terraform.Create {
	for name, sent := range intent.Planned {
		_, isText := sent.(string)
		guessed := r.Dialect.Conventions != nil && r.Dialect.Conventions.Local.MatchString(name)
		unread := identity.Argument(found, name) == nil || guessed || isShortFor(name, sent, found[name])
		if unread && (isText || sent == true || sent == false || identity.IsDynamic(sent)) {
			found[name] = sent
		}
	}
	maps.Copy(found, unsent(intent.Type, intent.Planned))
	intent.Attributes, _ = json.Marshal(found) // They were decoded from JSON.
	intent.Tainted = r.provisions()
	return intent
}

// plannedAs gives the texts by which a person could know an object. The plan's summary has no sensitive ones.
func plannedAs(plan *resource.Plan, address string) string {
	const most, longest = 8, 100
	var traits []string
	for _, change := range plan.Changes {
		for _, attribute := range change.Attributes {
			text, _ := attribute.After.(string)
			if change.Address == address && text != "" && len(text) <= longest && len(traits) < most {
				traits = append(traits, fmt.Sprintf("%s = %q", attribute.Path, text))
			}
		}
	}
	if traits == nil {
		return ""
	}
	return " (" + strings.Join(traits, ", ") + ")"
}
