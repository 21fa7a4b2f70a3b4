// Package servicetest gives tests a Service on a database of its own, with no API, worker or forge around it.
package servicetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/sandbox/sandboxtest"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// Admin may do anything.
var Admin = resource.Caller{User: "user:default/admin", Admin: true, Via: "token"}

// New returns a Service with the default settings and one account.
func New(t *testing.T, adjust ...func(*config.Config)) *service.Service {
	t.Helper()
	cfg := config.Default()
	cfg.Forge.Organization = "infra"
	cfg.Accounts = map[string]config.Account{"main": {ID: "123456789012", Role: "rigger"}}
	for _, change := range adjust {
		change(cfg)
	}
	cfg.Database.URL = sandboxtest.Database(t)
	db, err := store.Open(t.Context(), cfg.Database.URL)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Migrate(t.Context()))
	svc, err := service.New(cfg, db, nil)
	require.NoError(t, err)
	require.NoError(t, svc.KeepBlueprints(t.Context()))
	return svc
}

// Queue asks for an instance and reports its repository as made, so that the run can be claimed.
func Queue(t *testing.T, svc *service.Service, name, owner string) *resource.Run {
	t.Helper()
	accepted, err := svc.Submit(t.Context(), Admin, service.Order{Request: resource.Request{
		Action: resource.Apply, Name: name, Owner: owner, Region: "us-east-1", Inputs: map[string]any{"instance_type": "t3.micro"},
	}})
	require.NoError(t, err)
	require.NoError(t, svc.RepositoryReady(t.Context(), accepted.Resource.ID, accepted.Resource.Repo, "http://127.0.0.1/infra/"+name, ""))
	return accepted.Run
}
