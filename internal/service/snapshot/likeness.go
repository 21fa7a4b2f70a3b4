package snapshot

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
)

// likeness returns the request for a new resource like res, on a version of its blueprint. It is refused if the name
// is taken. It has no secret and no expiry, and shares the data with nobody.
func likeness(
	ctx context.Context, s *service.Service, res *resource.Resource, bp *blueprint.Blueprint,
) (*resource.Request, error) {
	renames, err := s.Catalog.Renames(ctx, s.Store.Queries, res.BlueprintDigest, bp.Digest)
	if err != nil {
		return nil, err
	}
	held := renames.Spec(res.Spec)
	request := &resource.Request{
		Action: resource.Apply, Name: res.Name, IfRevision: new(0), Blueprint: res.Blueprint,
		Owner: res.Owner, Region: res.Region, Environment: res.Environment,
		Description: &res.Description, Tags: res.Tags, Component: &res.Component, System: &res.System,
		Inputs: map[string]any{}, References: map[string]string{},
	}
	// A live resource still writes to its place in Vault.
	if res.Settled == resource.Destroyed {
		request.Deliver = res.Deliver
	}
	for _, variable := range bp.Variables {
		name := variable.Name
		if variable.Sensitive || variable.SnapshotOf != "" {
			continue
		}
		follows, err := stillLeads(ctx, s, res, held.References[name])
		switch {
		case err != nil:
			return nil, err
		case follows:
			request.References[name] = held.References[name]
		case held.Inputs[name] != nil:
			request.Inputs[name] = held.Inputs[name]
		}
	}
	return request, nil
}

// stillLeads reports whether a reference of res names the resource that it named. Once both have ended, any team can
// take that name.
func stillLeads(ctx context.Context, s *service.Service, res *resource.Resource, reference string) (bool, error) {
	if reference == "" {
		return false, nil
	}
	name, _, _ := strings.Cut(reference, ".")
	source, err := s.Ledger.Resource(ctx, name)
	return err == nil && !source.Retired() && source.CreatedAt.Before(res.UpdatedAt), err
}
