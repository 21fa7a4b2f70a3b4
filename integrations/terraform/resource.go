package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/rigger/rigger/client"
)

const defaultTimeout = time.Hour

// declared is rigger_resource.
type declared struct{ api }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
} = (*declared)(nil)

func (r *declared) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.take(req.ProviderData)
}

func (*declared) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (r *declared) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := objectOf(req.Plan.Raw)
	if err := r.create(ctx, plan, r.withSecrets(plan, objectOf(req.Config.Raw), nil), &resp.State); err != nil {
		resp.Diagnostics.AddError(plan.text("name")+" was not created", err.Error())
	}
}

// create leaves no state while its run has not ended. Terraform would destroy what that state held, where the next
// apply should take the same run up.
func (r *declared) create(ctx context.Context, plan object, desired client.Desired, state *tfsdk.State) error {
	name := plan.text("name")
	found, err := r.Live(ctx, name)
	if err != nil {
		return err
	}
	if found != nil && !r.begun(ctx, found, desired) {
		return fmt.Errorf("the name is taken by a resource of %s, which can be imported", found.Owner)
	}
	accepted, err := r.DeclareOver(ctx, name, found, desired)
	if err != nil {
		return err
	}
	ended, failure := r.await(ctx, accepted, plan, "create")
	if ended {
		err = r.keep(ctx, accepted.Resource.ID, plan, state)
	}
	return cmp.Or(failure, err)
}

// begun reports whether a resource is what an interrupted create of the same configuration has left.
func (r *declared) begun(ctx context.Context, found *client.Resource, desired client.Desired) bool {
	if found.ManagedBy != r.manager || !found.Applied {
		return found.ManagedBy == r.manager
	}
	forecast, err := r.Compare(ctx, found.Name, desired)
	return err == nil && forecast.Effect == client.EffectNone
}

func (r *declared) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := objectOf(req.Plan.Raw)
	accepted, err := r.Declare(ctx, plan.text("name"),
		r.withSecrets(plan, objectOf(req.Config.Raw), objectOf(req.State.Raw)))
	if err == nil {
		_, err = r.await(ctx, accepted, plan, "update")
	}
	if err == nil {
		err = r.keep(ctx, accepted.Resource.ID, plan, &resp.State)
	}
	if err != nil {
		resp.Diagnostics.AddError(plan.text("name")+" was not changed", err.Error())
	}
}

func (r *declared) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := objectOf(req.State.Raw)
	// By id, since the name may have passed to another resource.
	found, err := r.Live(ctx, state.text("id"))
	if found != nil {
		var accepted *client.Submission
		accepted, err = r.Destroy(ctx, found)
		if err == nil {
			_, err = r.await(ctx, (*client.Declared)(accepted), state, "delete")
		}
	}
	if err != nil {
		resp.Diagnostics.AddError(state.text("name")+" was not destroyed", err.Error())
	}
}

// await follows a run to its end, and reports whether it came. The error says why the run has not succeeded.
func (r *declared) await(
	ctx context.Context, accepted *client.Declared, attributes object, operation string,
) (ended bool, _ error) {
	switch {
	case accepted.PullRequestURL != "":
		return false, fmt.Errorf("its inputs change only by pull request, so merge %s and apply again",
			accepted.PullRequestURL)
	case accepted.Run == nil:
		return true, nil
	}
	limit, _ := time.ParseDuration(objectOf(attributes["timeouts"]).text(operation))
	waiting, cancel := context.WithTimeout(ctx, cmp.Or(limit, defaultTimeout))
	defer cancel()
	// The last look must work after an interrupt too.
	look := func() (*client.Run, error) { return r.Run(context.WithoutCancel(ctx), accepted.Run.ID) }
	if run, _ := r.Wait(waiting, accepted.Run.ID, client.RunWaiting); run != nil && run.Status == client.RunWaiting {
		if run, err := look(); err == nil {
			tflog.Warn(ctx, run.Standing())
		}
		_, _ = r.Wait(waiting, run.ID)
	}
	switch run, err := look(); {
	case err != nil:
		return false, err
	case run.Status == client.RunSucceeded:
		return true, nil
	case run.Status.Finished():
		return true, errors.New(run.Standing())
	default:
		return false, errors.New(run.Standing() +
			"\n\nTerraform has stopped waiting. The run goes on, and the next apply takes it up.")
	}
}

// keep writes a plan into the state, with what only the apply could tell.
func (r *declared) keep(ctx context.Context, id string, plan object, state *tfsdk.State) error {
	found, err := r.Live(context.WithoutCancel(ctx), id)
	if found == nil {
		return err
	}
	kind, fields := state.Schema.Type().TerraformType(ctx), fieldsOf(found)
	for name, value := range plan {
		if !value.IsKnown() {
			plan.fill(kind, fields, name)
		}
	}
	state.Raw = plan.as(kind)
	return nil
}

// Read keeps the configuration's spelling of whatever Rigger says is no different.
func (r *declared) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state, kind := objectOf(req.State.Raw), req.State.Schema.Type().TerraformType(ctx)
	found, err := r.Live(ctx, state.text("id"))
	forecast := &client.Forecast{}
	if found != nil && state.text("name") != "" {
		forecast, err = r.Compare(ctx, found.Name, r.desired(state))
	}
	switch {
	case err != nil:
		resp.Diagnostics.AddError("Rigger could not be read", err.Error())
		return
	case found == nil:
		resp.State.RemoveResource(ctx)
		return
	}
	fields := fieldsOf(found)
	state.fill(kind, fields, results...)
	if state.text("name") == "" {
		state.fill(kind, fields, slices.Concat(fixed, changeable)...)
	}
	for _, change := range forecast.Changes {
		switch attribute, input, _ := strings.Cut(change.Field, "."); {
		case attribute == "inputs" && !change.Sensitive && found.References[input] == "":
			inputs := object{}
			maps.Copy(inputs, objectOf(state[attribute]))
			delete(inputs, input)
			if found.Inputs[input] != nil {
				inputs[input] = valueOf(tftypes.DynamicPseudoType, recode[any](found.Inputs[input]))
			}
			state[attribute] = inputs.as(nil)
		case attribute != "inputs" && slices.Contains(changeable, attribute):
			state.fill(kind, fields, attribute)
		}
	}
	resp.State.Raw = state.as(kind)
}

// fieldsOf returns a resource as a configuration would say it: without what is empty or comes from a reference.
func fieldsOf(res *client.Resource) map[string]any {
	fields := recode[map[string]any](res)
	inputs, _ := fields["inputs"].(map[string]any)
	maps.DeleteFunc(inputs, func(name string, _ any) bool { return res.References[name] != "" })
	maps.DeleteFunc(fields, func(name string, value any) bool {
		return name != "outputs" && slices.Contains([]string{"", "false", "[]", "map[]"}, fmt.Sprint(value))
	})
	fields["owner"] = strings.TrimPrefix(res.Owner, "group:default/")
	return fields
}
