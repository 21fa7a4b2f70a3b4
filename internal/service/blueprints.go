package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

// Blueprint returns the version of a blueprint that a digest names.
func (s *Service) Blueprint(ctx context.Context, digest string) (*blueprint.Blueprint, error) {
	return s.BlueprintAt(ctx, s.Store.Queries, digest)
}

// BlueprintAt is Blueprint within a transaction.
func (s *Service) BlueprintAt(ctx context.Context, q store.Queries, digest string) (*blueprint.Blueprint, error) {
	cached := s.stored.get(digest)
	if cached != nil {
		return cached, nil
	}
	archive, err := q.Blueprint(ctx, digest)
	if err != nil {
		return nil, fmt.Errorf("reading blueprint %s: %w", digest, err)
	}
	bp, err := blueprint.FromArchive(archive)
	if err != nil {
		return nil, err
	}
	if bp.Digest != digest {
		return nil, resource.Errorf(blueprint.CodeInvalid, "The stored blueprint %s does not match its digest.", digest).
			WithHint("Restore the blueprints table from a backup.")
	}
	s.stored.add(bp)
	return bp, nil
}

// KeepBlueprints stores those that the process started with, so that every process can run them from then on.
func (s *Service) KeepBlueprints(ctx context.Context) error {
	for _, bp := range s.Blueprints.All() {
		if err := s.Store.KeepBlueprint(ctx, bp.Digest, bp.Name, bp.Archive()); err != nil {
			return fmt.Errorf("storing blueprint %s: %w", bp.Name, err)
		}
		s.stored.keep(bp)
	}
	return nil
}

// Inputs returns all the inputs of a Spec, with the sensitive ones decrypted.
func (s *Service) Inputs(ctx context.Context, resourceID string, spec resource.Spec) (map[string]any, error) {
	inputs := map[string]any{}
	maps.Copy(inputs, spec.Inputs)
	if spec.Secrets == nil {
		return inputs, nil
	}
	secrets, err := s.vault()
	if err != nil {
		return nil, err
	}
	plain, err := secrets.Open(ctx, spec.Secrets, inputsContext(resourceID))
	if err != nil {
		return nil, err
	}
	return inputs, exact.Unmarshal(plain, &inputs)
}

// setInputs puts validated inputs in a Spec. It keeps the ciphertext if the sensitive ones are as before, so that an
// identical request makes no new revision.
func (s *Service) setInputs(ctx context.Context, res *resource.Resource, bp *blueprint.Blueprint, before, after map[string]any) error {
	plain, sensitive := bp.Split(after)
	had := map[string]any{}
	for _, name := range res.SensitiveInputs {
		had[name] = before[name]
	}
	res.Inputs = plain
	if sameJSON(had, sensitive) {
		return nil
	}
	res.SensitiveInputs, res.Secrets = slices.Sorted(maps.Keys(sensitive)), nil
	if len(sensitive) == 0 {
		return nil
	}
	secrets, err := s.vault()
	if err != nil {
		return err
	}
	text, err := json.Marshal(sensitive)
	if err != nil {
		return err
	}
	res.Secrets, err = secrets.Seal(ctx, text, inputsContext(res.ID))
	return err
}

// inputsContext binds a ciphertext to its resource, so that it cannot be moved to another.
func inputsContext(resourceID string) string { return "inputs/" + resourceID }

func (s *Service) vault() (*vault.Client, error) {
	if s.Vault == nil {
		return nil, resource.Errorf(resource.CodeUnavailable, "The API has no identity in Vault, which sensitive inputs and state need.").
			WithHint("Ask the platform team to set api.vault_auth.")
	}
	return s.Vault, nil
}

func sameJSON(a, b any) bool {
	left, errLeft := json.Marshal(a)
	right, errRight := json.Marshal(b)
	return errLeft == nil && errRight == nil && string(left) == string(right)
}

// shape gives a resource the type, cost and dependencies that its Spec asks for. Only a plan tells what a Spec does to
// the other objects, so they count as they are.
func (s *Service) shape(ctx context.Context, q store.Queries, res *resource.Resource) error {
	bp, err := s.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return err
	}
	prices, err := s.priceTable(ctx, q)
	if err != nil {
		return err
	}
	res.InstanceType = bp.InstanceType(res.Inputs)
	res.Charges = prices.Price(res.Vendor(), res.Charges)
	res.Cost = price.Total(res.InstanceType != "", prices.Monthly(res.Vendor(), res.Region, res.InstanceType), res.Charges)
	res.DependsOn = nil
	for _, reference := range res.References {
		name, _, _ := strings.Cut(reference, ".")
		res.DependsOn = append(res.DependsOn, name)
	}
	slices.Sort(res.DependsOn)
	res.DependsOn = slices.Compact(res.DependsOn)
	return nil
}

// at returns a copy of res as one of its revisions asks for it, whatever type and cost exist.
func (s *Service) at(ctx context.Context, q store.Queries, res *resource.Resource, number int) (*resource.Resource, error) {
	revised := *res
	if number == res.Revision {
		return &revised, s.shape(ctx, q, &revised)
	}
	revision, err := q.Revision(ctx, res.ID, number)
	if err != nil {
		return nil, Missing(err, "revision", fmt.Sprint(number))
	}
	revised.Revision, revised.Spec = number, revision.Spec
	return &revised, s.shape(ctx, q, &revised)
}

// At returns a copy of res as one of its revisions asks for it.
func (s *Service) At(ctx context.Context, res *resource.Resource, revision int) (*resource.Resource, error) {
	return s.at(ctx, s.Store.Queries, res, revision)
}
