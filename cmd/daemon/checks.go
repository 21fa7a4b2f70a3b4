package daemon

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/api"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker"
)

// apiChecks adds to the API's own checks those of the work that it takes on for pools.
func apiChecks(svc *service.Service) []probe.Check {
	return append(api.Checks(svc), probe.Check{Name: "pools", Run: func(ctx context.Context) (string, error) {
		pooled, _ := svc.Store.HasPools(ctx) // The database has a check of its own.
		switch {
		case !pooled:
			return "there is none, so the API delivers no secrets and sends no notices", nil
		case svc.Secrets.Vault == nil:
			return "", resource.Errorf(resource.CodeUnavailable, "There is a pool, and the API cannot seal its states.").
				WithHint("Set api.vault_auth.")
		}
		_, undelivered := checkDeliveries(ctx, svc)
		_, unsent := checkEvents(ctx, svc.Config.Backstage)
		return "the API can deliver their secrets and send their notices", cmp.Or(unsent, undelivered)
	}})
}

// workerChecks returns the checks of what only the worker's process depends on.
func workerChecks(svc *service.Service) []probe.Check {
	cfg, clouds := svc.Config, cloudsOf(svc.Config, svc.Secrets.Vault)
	return append(worker.RoleChecks(cfg, clouds), []probe.Check{
		{Name: "blueprints' services", Run: func(ctx context.Context) (string, error) {
			return worker.CheckServices(ctx, cfg, clouds, blueprint.Modules(offered(ctx, svc)...))
		}},
		{Name: "vault.delivery_mount", Run: func(ctx context.Context) (string, error) {
			return checkDeliveries(ctx, svc)
		}},
		{Name: "engine", Run: func(ctx context.Context) (string, error) {
			return worker.CheckEngine(ctx, cfg, clouds, svc.Catalog.Own, blueprint.Modules(svc.Catalog.Reachable(ctx)...))
		}},
		{Name: "confinement", Run: worker.CheckConfinement},
		{Name: "scanners", Run: func(ctx context.Context) (string, error) {
			return worker.CheckScanners(ctx, cfg, svc.Policy.Config().Scanners)
		}},
		{Name: "providers", Run: func(ctx context.Context) (string, error) { return checkPins(ctx, svc) }},
		{Name: "Backstage events", Run: func(ctx context.Context) (string, error) {
			return checkEvents(ctx, cfg.Backstage)
		}},
		{Name: "Backstage catalog", Run: func(ctx context.Context) (string, error) { return checkCatalog(ctx, cfg) }},
	}...)
}

// offered returns the blueprints that some owner may use.
func offered(ctx context.Context, svc *service.Service) []*blueprint.Blueprint {
	return slices.DeleteFunc(svc.Catalog.Reachable(ctx), func(bp *blueprint.Blueprint) bool {
		return !slices.ContainsFunc(svc.Policy.Scopes(), func(scope resource.Scope) bool {
			return len(svc.Policy.Choices(scope, "", []string{bp.Name}, price.Shipped()).Blueprints) > 0
		})
	})
}

// checkPins holds the mirror against the versions in use. The checks of the database and the engine say what else is
// wrong.
func checkPins(ctx context.Context, svc *service.Service) (string, error) {
	held, heldErr := svc.Store.ProviderUses(ctx, store.UseFilter{})
	former, formerErr := svc.Store.ProviderUses(ctx, store.UseFilter{Former: true})
	if heldErr != nil || formerErr != nil {
		return "", &probe.Warning{
			Message: "The database did not say which versions are in use.", Hint: "Mend the database first.",
		}
	}
	all := func(uses map[string][]resource.ProviderUse) []resource.ProviderUse {
		return slices.Concat(slices.Collect(maps.Values(uses))...)
	}
	return worker.CheckPins(svc.Config.Engine, all(held), all(former))
}

// checkDeliveries only warns, since an installation that delivers nothing needs no right to.
func checkDeliveries(ctx context.Context, svc *service.Service) (string, error) {
	trial := svc.Secrets.Vault.Keep(svc.Config.Vault.DeliveryMount, "rigger/apps/doctor/"+uuid.NewString(), "doctor")
	if err := trial.Check(ctx); err != nil {
		return "", &probe.Warning{
			Message: "No outputs can be delivered. " + resource.MessageOf(err),
			Hint:    "Apply deploy/vault-iam again, and check that the mount is a KV v2.",
		}
	}
	return "the worker may look after delivered secrets", nil
}
