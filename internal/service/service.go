// Package service holds what Rigger does for a caller or a worker: it authorises, decides with package resource, and
// stores the result in one transaction with everything that follows from it.
package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

// Service is safe for concurrent use, by any number of processes on one database.
type Service struct {
	Config *config.Config
	Store  *store.Store
	Policy *policy.Policy
	// Blueprints are the embedded ones and those in blueprint_dir. Catalog has the published ones too.
	Blueprints *blueprint.Catalog
	// Vault is nil in a process that has no identity there.
	Vault *vault.Client

	stored blueprintCache
	prices priceCache
}

// New loads the policy and the blueprints.
func New(cfg *config.Config, db *store.Store, secrets *vault.Client) (*Service, error) {
	rules, err := policy.New(cfg.Policy, cfg.Forge.Organization)
	if err != nil {
		return nil, err
	}
	blueprints, err := blueprint.LoadCatalog(cfg.BlueprintDir)
	if err != nil {
		return nil, fmt.Errorf("loading blueprints: %w", err)
	}
	return &Service{Config: cfg, Store: db, Policy: rules, Blueprints: blueprints.For(cfg.Serves), Vault: secrets}, nil
}

// Now has the database's precision, so that a value reads back as it was written.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Microsecond)
}

// System is the caller behind the runs that Rigger starts by itself.
func System(via string) resource.Caller {
	return resource.Caller{User: resource.System, Admin: true, Via: via}
}

func mayChange(caller resource.Caller, res *resource.Resource) error {
	if caller.Owns(res.Owner) {
		return mayReach(caller, res.Environment)
	}
	return resource.Errorf(resource.CodeForbidden, "%s belongs to %s. Only its members and administrators may change it.", res.Name, res.Owner)
}

func mayReach(caller resource.Caller, environment string) error {
	if caller.Reaches(environment) {
		return nil
	}
	refusal := resource.Errorf(resource.CodeForbidden, "This sign-in covers only the resources in %s.", strings.Join(caller.Environments, ", "))
	refusal.Field = "environment"
	return refusal
}

// RequireAdmin refuses everyone but an administrator.
func RequireAdmin(caller resource.Caller) error {
	if caller.Admin {
		return nil
	}
	return resource.Errorf(resource.CodeForbidden, "Only an administrator may do this.")
}

// Missing turns the store's ErrNotFound into an error for people, and passes any other on.
func Missing(err error, kind, name string) error {
	if errors.Is(err, store.ErrNotFound) {
		return resource.Errorf(resource.CodeNotFound, "There is no %s %.80q.", kind, name)
	}
	return err
}

// Resource finds a resource by name or id.
func (s *Service) Resource(ctx context.Context, nameOrID string) (*resource.Resource, error) {
	res, err := s.Store.Resource(ctx, resource.Fold(nameOrID))
	return res, Missing(err, "resource", nameOrID)
}

// Run finds a run.
func (s *Service) Run(ctx context.Context, id string) (*resource.Run, error) {
	run, err := s.Store.Run(ctx, resource.Fold(id))
	if err != nil {
		return nil, Missing(err, "run", id)
	}
	return run, s.hideLaterSecrets(ctx, run)
}

// WithResource locks a resource, by name or id, for the length of fn.
func (s *Service) WithResource(ctx context.Context, nameOrID string, fn func(*store.Tx, *resource.Resource) error) (*resource.Resource, error) {
	res, err := s.Resource(ctx, nameOrID)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if res, err = tx.LockResource(ctx, res.ID); err != nil {
			return err
		}
		return fn(tx, res)
	})
	return res, err
}
