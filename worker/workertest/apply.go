package workertest

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// Apply deletes, then creates and updates. Like Terraform in a short run, it uploads the state only at its end.
func (w *workspace) Apply(ctx context.Context) error {
	plan := w.saved
	w.saved = nil
	if plan == nil {
		return resource.Errorf(resource.CodeInternal, "There is no saved plan to apply.")
	}
	var err error
	for _, change := range slices.Backward(plan.changes) {
		if err == nil && slices.Contains(change.Change.Actions, tfjson.ActionDelete) {
			err = w.remove(ctx, plan.state, change)
		}
	}
	for _, change := range plan.changes {
		if err == nil && !change.Change.Actions.Delete() && !change.Change.Actions.NoOp() {
			err = w.converge(ctx, plan.state, change)
		}
	}
	plan.state.Outputs = w.outputsOf(plan.state)
	return cmp.Or(w.write(ctx, plan.state), err)
}

// call is one of the provider's, which the proxy holds back unless the lease is safe.
func (w *workspace) call(ctx context.Context, moment string, change func() error) error {
	return w.Cloud.call(ctx, moment, func() error {
		if !w.options.Permit() {
			return terraform.ErrKilled
		}
		return change()
	})
}

func (w *workspace) remove(ctx context.Context, state *statefile.State, change *tfjson.ResourceChange) error {
	id := cloud.Text(change.Change.Before, "id")
	err := w.call(ctx, "deleting "+change.Address, func() error {
		o := w.Cloud.Live(id)
		if o == nil {
			return nil
		}
		w.Cloud.Writes(w.keys, "delete", o)
		return w.Cloud.Remove(o)
	})
	if err == nil {
		state.Objects = slices.DeleteFunc(state.Objects, func(o statefile.Object) bool { return o.ID == id })
	}
	return err
}

func (w *workspace) converge(ctx context.Context, state *statefile.State, change *tfjson.ResourceChange) error {
	ids := map[string]string{}
	for _, o := range state.Objects {
		if !o.Deposed {
			ids[o.Address] = o.ID
		}
	}
	arguments, _ := w.wanted(w.blocks[slices.IndexFunc(w.blocks, func(b block) bool {
		return b.address == change.Address
	})], ids)
	if !change.Change.Actions.Update() {
		return w.create(ctx, state, change, arguments)
	}
	var updated *Object
	err := w.call(ctx, "updating "+change.Address, func() error {
		updated = w.Cloud.Live(ids[change.Address])
		if updated == nil {
			return missing(ids[change.Address])
		}
		if err := w.requireNamed(arguments); err != nil {
			return err
		}
		w.Cloud.Writes(w.keys, "update", updated)
		for name, value := range arguments {
			if !slices.Contains(w.options.IgnoreChanges[change.Address], name) {
				updated.Attributes[name] = value
			}
		}
		return nil
	})
	if err == nil {
		state.Objects[current(state, change.Address)] = held(change.Address, updated)
	}
	return err
}

func (w *workspace) requireNamed(arguments map[string]any) error {
	for _, id := range cloud.Texts(arguments["vpc_security_group_ids"]) {
		if o := w.Cloud.Live(id); o == nil || o.Account != w.keys.Account {
			return resource.Errorf(cloud.CodeObjectNotFound, "InvalidGroup.NotFound: %s.", id)
		}
	}
	return nil
}

// create tells the journal what the real proxy would: the intent, then the reply, then the address.
func (w *workspace) create(
	ctx context.Context, state *statefile.State, change *tfjson.ResourceChange, arguments map[string]any,
) error {
	entry := terraform.Create{
		ID: uuid.NewString(), Type: change.Type, Planned: arguments, Made: statefile.Made{Provider: source},
	}
	if err := w.options.Creates.Intend(ctx, entry); err != nil {
		return err
	}
	var made *Object
	err := w.call(ctx, "creating "+change.Address, func() error {
		if name := cloud.Text(arguments, "bucket"); w.Cloud.Live(name) != nil {
			return resource.Errorf(resource.CodeExists, "BucketAlreadyOwnedByYou: %s.", name)
		}
		if err := w.requireNamed(arguments); err != nil {
			return err
		}
		made = w.Cloud.Add(w.keys.Account, change.Type, arguments)
		made.Maker, made.Address = w.options.Label, change.Address
		w.Cloud.Writes(w.keys, "create", made)
		return nil
	})
	if err != nil {
		entry.Errors = []string{err.Error()}
	} else {
		entry.Attributes, _ = json.Marshal(made.Attributes)
		state.Objects = append(state.Objects, held(change.Address, made))
	}
	<-w.options.Creates.Update(entry)
	w.Cloud.At("naming " + change.Address)
	entry.Address = change.Address
	<-w.options.Creates.Update(entry)
	return err
}
