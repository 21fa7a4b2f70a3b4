package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

func (j *job) kept(secret store.Secret) vault.Kept {
	return j.service.Secrets.Vault.Keep(secret.Mount, secret.Path, j.run.ResourceID)
}

// checkDelivery refuses, before anything is changed, a run that could not write its outputs. imminent says that the
// plan is applied next.
func (j *job) checkDelivery(ctx context.Context, imminent bool) error {
	secret := j.attempt.Secret()
	if secret.Path == "" {
		return nil
	}
	if err := j.kept(secret).Check(ctx); err != nil || !imminent {
		return err
	}
	return j.attempt.ClaimSecret(ctx)
}

// thenDeliver ends a step by leaving Vault as the run wants it.
func thenDeliver(do func(*job, context.Context) error) func(*job, context.Context) error {
	return func(j *job, ctx context.Context) error {
		if err := do(j, ctx); err != nil {
			return err
		}
		return j.deliver(ctx)
	}
}

// deliver writes the outputs, and only then clears every other place that the resource has written to.
func (j *job) deliver(ctx context.Context) error {
	places, err := j.service.Store.Secrets(ctx, j.run.ResourceID)
	if err != nil {
		return err
	}
	wanted := j.attempt.Secret()
	if wanted.Path != "" {
		outputs := map[string]any{}
		for name, output := range j.state.parsed().Outputs {
			if output.Value != nil {
				outputs[name] = output.Value
			}
		}
		if !j.tenure.safe() {
			return errLeaseLapsed
		}
		if err := j.kept(wanted).Write(ctx, outputs); err != nil {
			return err
		}
		j.journal.infof("The outputs are in Vault, at %s/%s.", wanted.Mount, wanted.Path)
		j.result.Delivered = &resource.Delivered{
			Mount: wanted.Mount, Path: wanted.Path, Keys: append([]string{}, slices.Sorted(maps.Keys(outputs))...), Resource: j.run.ResourceName,
		}
	}
	for _, place := range slices.DeleteFunc(places, func(place store.Secret) bool { return place == wanted }) {
		if !j.tenure.safe() {
			return errLeaseLapsed
		}
		if removed, err := j.kept(place).Remove(ctx); err != nil {
			return err
		} else if removed {
			j.journal.infof("Removed every version of %s/%s from Vault.", place.Mount, place.Path)
		}
		if err := j.attempt.DropSecret(ctx, place); err != nil {
			return err
		}
	}
	return nil
}

// checkDeliveries only warns, since an installation that delivers nothing needs no right to.
func checkDeliveries(ctx context.Context, svc *service.Service) (string, error) {
	if err := svc.Secrets.Vault.Keep(svc.Config.Vault.DeliveryMount, "rigger/apps/doctor/"+uuid.NewString(), "doctor").Check(ctx); err != nil {
		return "", &probe.Warning{
			Message: "No outputs can be delivered. " + resource.MessageOf(err),
			Hint:    "Apply deploy/vault-iam again, and check that the mount is a KV v2.",
		}
	}
	return "the worker may look after delivered secrets", nil
}
