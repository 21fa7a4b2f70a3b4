package edit

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
)

// StateVersions lists a resource's stored states for an administrator.
func (s *Editor) StateVersions(
	ctx context.Context, caller resource.Caller, name string, paging store.Paging,
) (page resource.Page[*resource.StateVersion], err error) {
	if err := access.RequireAdmin(caller); err != nil {
		return page, err
	}
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return page, err
	}
	if err := res.NeedsState(); err != nil {
		return page, err
	}
	return s.Store.StateVersions(ctx, res.ID, paging)
}

// PullState returns a state in the clear, to an administrator or to a reader of a released resource's secrets.
func (s *Editor) PullState(ctx context.Context, caller resource.Caller, name string, version int) ([]byte, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	refusal := access.RequireAdmin(caller)
	if refusal != nil && res.Settled == resource.Released {
		refusal = access.MayReadSecrets(s.Policy, caller, res)
	}
	if refusal != nil {
		return nil, refusal
	}
	if err := res.NeedsState(); err != nil {
		return nil, err
	}
	return s.reveal(ctx, caller, res, version, "state.pull")
}

// SensitiveOutputs returns to their readers the outputs that appear nowhere else.
func (s *Editor) SensitiveOutputs(ctx context.Context, caller resource.Caller, name string) (map[string]any, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := access.MayReadSecrets(s.Policy, caller, res); err != nil {
		return nil, err
	}
	outputs, err := s.outputs(ctx, res)
	if err != nil {
		return nil, err
	}
	if outputs == nil {
		return nil, resource.Errorf(resource.CodeNotFound, "Rigger does not have the current state of %s.", res.Name)
	}
	entry := resource.AuditEntry{Action: "resource.secrets", Resource: res.Name, Detail: "the current state"}
	if err := s.Store.Audit(ctx, caller, entry); err != nil {
		return nil, err
	}
	return outputs.Sensitive(), nil
}

// outputs reads those of a resource's state, or of its members'. They are nil if there is none.
func (s *Editor) outputs(ctx context.Context, res *resource.Resource) (seal.Outputs, error) {
	// The members that bear a retired stack's name are its successor's.
	if !res.IsStack() || res.Retired() {
		return s.Secrets.Outputs(ctx, s.Store.Queries, res)
	}
	bp, err := s.Ledger.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	return s.Secrets.StackOutputs(ctx, s.Store.Queries, res, bp)
}

// reveal decrypts a state for a person, and releases nothing that the audit record lacks.
func (s *Editor) reveal(
	ctx context.Context, caller resource.Caller, res *resource.Resource, version int, action string,
) ([]byte, error) {
	plain, err := s.Secrets.OpenState(ctx, res.ID, version)
	if err != nil {
		return nil, err
	}
	detail := "the current state"
	if version != 0 {
		detail = fmt.Sprintf("version %d", version)
	}
	if plain == nil {
		return nil, resource.Errorf(resource.CodeNotFound, "Rigger does not have %s of %s.", detail, res.Name)
	}
	if err := s.Store.Audit(ctx, caller,
		resource.AuditEntry{Action: action, Resource: res.Name, Detail: detail}); err != nil {
		return nil, err
	}
	return plain, nil
}
