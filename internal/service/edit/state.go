package edit

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/statefile"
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
	return s.Store.StateVersions(ctx, res.ID, paging)
}

// PullState returns a state in the clear, to an administrator or to the owner of a released resource.
func (s *Editor) PullState(ctx context.Context, caller resource.Caller, name string, version int) ([]byte, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if res.Settled != resource.Released || access.MayChange(caller, res) != nil {
		if err := access.RequireAdmin(caller); err != nil {
			return nil, err
		}
	}
	return s.reveal(ctx, caller, res, version, "state.pull")
}

// SensitiveOutputs returns to the owner the outputs that appear nowhere else.
func (s *Editor) SensitiveOutputs(ctx context.Context, caller resource.Caller, name string) (map[string]any, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := access.MayChange(caller, res); err != nil {
		return nil, err
	}
	plain, err := s.reveal(ctx, caller, res, 0, "resource.secrets")
	if err != nil {
		return nil, err
	}
	state, err := statefile.Read(plain)
	if err != nil {
		return nil, err
	}
	outputs := map[string]any{}
	for key, output := range state.Outputs {
		// The worker also withholds an output that holds a sensitive input.
		_, shown := res.Outputs[key]
		if output.Sensitive || !shown && len(res.SensitiveInputs) > 0 {
			outputs[key] = output.Value
		}
	}
	return outputs, nil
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
