// Package service puts together what Rigger does for a caller or a worker. Each job has a package beneath this one,
// which authorises, decides with package resource, and stores the result in one transaction.
package service

import (
	"fmt"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/approval"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/clock"
	"github.com/rigger/rigger/internal/service/delivery"
	"github.com/rigger/rigger/internal/service/edit"
	"github.com/rigger/rigger/internal/service/forecast"
	"github.com/rigger/rigger/internal/service/form"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/pool"
	"github.com/rigger/rigger/internal/service/repository"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/rulebook"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/service/stack"
	"github.com/rigger/rigger/internal/service/survey"
	"github.com/rigger/rigger/internal/service/token"
	"github.com/rigger/rigger/internal/service/webhook"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

// Service is safe for concurrent use, by any number of processes on one database. Each part uses only those above it.
type Service struct {
	Config *config.Config
	Store  *store.Store
	Policy *policy.Policy

	Privacy      *access.Privacy
	Rulebook     *rulebook.Keeper
	Audit        *audit.Recorder
	Webhooks     *webhook.Sender
	Catalog      *catalog.Catalog
	Secrets      *seal.Keeper
	Notices      *notice.Sender
	Ledger       *ledger.Ledger
	Judge        *judge.Judge
	Deliveries   *delivery.Courier
	Requests     *request.Desk
	Forecasts    *forecast.Forecaster
	Edits        *edit.Editor
	Approvals    *approval.Desk
	Batches      *batch.Engine
	Bulk         *bulk.Desk
	Clock        *clock.Clock
	Repositories *repository.Tracker
	Forms        *form.Guide
	Surveys      *survey.Surveyor
	Tokens       *token.Issuer
	Pools        *pool.Registry
}

// New loads the policy and the blueprints.
func New(cfg *config.Config, db *store.Store, secrets *vault.Client, meters price.Meters) (*Service, error) {
	rules, err := policy.New(cfg.Policy, cfg.Forge.Organization)
	if err != nil {
		return nil, err
	}
	blueprints, err := blueprint.LoadCatalog(cfg.BlueprintDir)
	if err != nil {
		return nil, fmt.Errorf("loading blueprints: %w", err)
	}
	s := &Service{Config: cfg, Store: db, Policy: rules}
	s.Privacy = &access.Privacy{Policy: rules}
	s.Rulebook = &rulebook.Keeper{Config: cfg, Store: db, Policy: rules}
	s.Audit = &audit.Recorder{Store: db, Policy: rules, Privacy: s.Privacy}
	s.Webhooks = &webhook.Sender{Config: cfg, Store: db}
	s.Catalog = &catalog.Catalog{Config: cfg, Store: db, Policy: rules, Own: blueprints.For(cfg.Serves)}
	s.Secrets = &seal.Keeper{Store: db, Vault: secrets}
	s.Notices = &notice.Sender{Config: cfg, Policy: rules}
	s.Ledger = &ledger.Ledger{Config: cfg, Store: db, Policy: rules, Catalog: s.Catalog, Notices: s.Notices, Audit: s.Audit}
	s.Judge = &judge.Judge{
		Config: cfg, Policy: rules, Meters: meters,
		Catalog: s.Catalog, Secrets: s.Secrets, Ledger: s.Ledger,
	}
	s.Deliveries = &delivery.Courier{
		Config: cfg, Store: db, Catalog: s.Catalog, Secrets: s.Secrets, Ledger: s.Ledger, Judge: s.Judge,
	}
	s.Requests = &request.Desk{
		Config: cfg, Store: db, Policy: rules, Privacy: s.Privacy,
		Catalog: s.Catalog, Secrets: s.Secrets, Notices: s.Notices, Ledger: s.Ledger, Judge: s.Judge,
	}
	s.Forecasts = &forecast.Forecaster{Store: db, Policy: rules, Catalog: s.Catalog, Requests: s.Requests, Judge: s.Judge}
	s.Edits = &edit.Editor{
		Config: cfg, Store: db, Policy: rules, Secrets: s.Secrets, Notices: s.Notices, Ledger: s.Ledger, Judge: s.Judge,
		Requests: s.Requests,
	}
	s.Approvals = &approval.Desk{
		Store: db, Privacy: s.Privacy, Ledger: s.Ledger, Requests: s.Requests, Edits: s.Edits,
	}
	s.Batches = &batch.Engine{
		Config: cfg, Store: db, Policy: rules, Privacy: s.Privacy, Secrets: s.Secrets, Notices: s.Notices,
		Ledger: s.Ledger, Requests: s.Requests, Approvals: s.Approvals,
	}
	s.Bulk = &bulk.Desk{
		Config: cfg, Store: db, Policy: rules, Catalog: s.Catalog, Forecasts: s.Forecasts, Batches: s.Batches,
	}
	stacks := &stack.Leader{
		Catalog: s.Catalog, Ledger: s.Ledger, Judge: s.Judge, Deliveries: s.Deliveries, Requests: s.Requests,
		Batches: s.Batches,
	}
	// A stack's run leads a batch, whose items are requests again.
	s.Approvals.Batches, s.Batches.Leader, s.Requests.Stacks = s.Batches, stacks, stacks
	s.Clock = &clock.Clock{
		Config: cfg, Store: db, Notices: s.Notices, Ledger: s.Ledger, Requests: s.Requests,
	}
	s.Repositories = &repository.Tracker{
		Store: db, Policy: rules,
		Catalog: s.Catalog, Secrets: s.Secrets, Notices: s.Notices, Ledger: s.Ledger, Requests: s.Requests,
	}
	s.Forms = &form.Guide{
		Store: db, Policy: rules, Privacy: s.Privacy,
		Catalog: s.Catalog, Ledger: s.Ledger,
	}
	s.Surveys = &survey.Surveyor{
		Config: cfg, Store: db, Policy: rules, Secrets: s.Secrets, Ledger: s.Ledger, Judge: s.Judge,
	}
	s.Tokens = &token.Issuer{Config: cfg, Store: db}
	s.Pools = &pool.Registry{Config: cfg, Store: db}
	return s, nil
}
