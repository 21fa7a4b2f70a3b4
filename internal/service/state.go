package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// StateContext binds an encrypted state to its resource, so that it cannot be moved to another.
func StateContext(resourceID string) string { return "state/" + resourceID }

// OpenState decrypts one version of a resource's state, or the current one for version 0. It returns nil if there is none.
func (s *Service) OpenState(ctx context.Context, resourceID string, version int) ([]byte, error) {
	return s.openState(ctx, s.Store.Queries, resourceID, version)
}

func (s *Service) openState(ctx context.Context, q store.Queries, resourceID string, version int) ([]byte, error) {
	state, err := q.State(ctx, resourceID, version)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	secrets, err := s.vault()
	if err != nil {
		return nil, err
	}
	return secrets.Open(ctx, state.Sealed, StateContext(resourceID))
}

// KeepRejected stores a state from a worker that holds no lease. It never becomes current by itself.
func (s *Service) KeepRejected(ctx context.Context, resourceID string, state *store.State) error {
	_, err := s.WithResource(ctx, resourceID, func(tx *store.Tx, res *resource.Resource) error {
		state.Source = store.StateRejected
		return tx.AddState(ctx, res.ID, state)
	})
	return err
}

// StateVersions lists a resource's stored states for an administrator.
func (s *Service) StateVersions(ctx context.Context, caller resource.Caller, name string, paging store.Paging) (page resource.Page[*resource.StateVersion], err error) {
	if err := RequireAdmin(caller); err != nil {
		return page, err
	}
	res, err := s.Resource(ctx, name)
	if err != nil {
		return page, err
	}
	return s.Store.StateVersions(ctx, res.ID, paging)
}

// PullState returns a state in the clear, to an administrator or to the owner of a released resource.
func (s *Service) PullState(ctx context.Context, caller resource.Caller, name string, version int) ([]byte, error) {
	res, err := s.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if res.Settled != resource.Released || mayChange(caller, res) != nil {
		if err := RequireAdmin(caller); err != nil {
			return nil, err
		}
	}
	return s.reveal(ctx, caller, res, version, "state.pull")
}

// SensitiveOutputs returns to the owner the outputs that appear nowhere else.
func (s *Service) SensitiveOutputs(ctx context.Context, caller resource.Caller, name string) (map[string]any, error) {
	res, err := s.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := mayChange(caller, res); err != nil {
		return nil, err
	}
	plain, err := s.reveal(ctx, caller, res, 0, "resource.secrets")
	if err != nil {
		return nil, err
	}
	var state struct {
		Outputs map[string]struct {
			Value     any  `json:"value"`
			Sensitive bool `json:"sensitive"`
		} `json:"outputs"`
	}
	if err := exact.Unmarshal(plain, &state); err != nil {
		return nil, fmt.Errorf("reading the state's outputs: %w", err)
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
func (s *Service) reveal(ctx context.Context, caller resource.Caller, res *resource.Resource, version int, action string) ([]byte, error) {
	plain, err := s.OpenState(ctx, res.ID, version)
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
	if err := s.Store.Audit(ctx, caller, resource.AuditEntry{Action: action, Resource: res.Name, Detail: detail}); err != nil {
		return nil, err
	}
	return plain, nil
}
