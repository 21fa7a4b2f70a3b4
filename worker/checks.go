package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// Checks returns the checks of what only a worker depends on.
func Checks(svc *service.Service, clouds cloud.Clouds) []probe.Check {
	var checks []probe.Check
	limits := svc.Config.Worker
	for _, name := range slices.Sorted(maps.Keys(svc.Config.Accounts)) {
		vendor := clouds.Of(svc.Config.Accounts[name].Vendor())
		// Each asks for as much time as a run would.
		if svc.Config.Accounts[name].PlanRole == "" {
			checks = append(checks, roleCheck(svc.Config, vendor, name, false, limits.PlanTimeout+limits.ApplyTimeout+stopGrace))
			continue
		}
		checks = append(checks,
			roleCheck(svc.Config, vendor, name, false, limits.ApplyTimeout+stopGrace),
			roleCheck(svc.Config, vendor, name, true, limits.PlanTimeout+stopGrace))
	}
	return append(checks,
		probe.Check{Name: "blueprints' services", Run: func(ctx context.Context) (string, error) { return checkServices(ctx, svc, clouds) }},
		probe.Check{Name: "vault.delivery_mount", Run: func(ctx context.Context) (string, error) { return checkDeliveries(ctx, svc) }},
		probe.Check{Name: "engine", Run: func(ctx context.Context) (string, error) { return checkEngine(ctx, svc, clouds) }},
		probe.Check{Name: "Backstage events", Run: func(ctx context.Context) (string, error) { return checkEvents(ctx, svc.Config.Backstage) }},
		probe.Check{Name: "Backstage catalog", Run: func(ctx context.Context) (string, error) { return checkCatalog(ctx, svc.Config) }})
}

func roleCheck(c *config.Config, vendor cloud.Cloud, name string, readOnly bool, ttl time.Duration) probe.Check {
	account, at, setting := c.Accounts[name], "accounts."+name, ".role"
	if readOnly {
		setting = ".plan_role"
	}
	regions := regionsOf(c.Defaults, c.Owners, account.Vendor())
	return probe.Check{Name: at + setting, Run: func(ctx context.Context) (string, error) {
		access := cloud.Access{Account: account, ReadOnly: readOnly, Name: "rigger-doctor"}
		session, err := vendor.Connect(ctx, cloud.Target{AccountID: account.ID, Region: regions[0]}, access, ttl)
		if err != nil {
			return "", err
		}
		id, err := session.Account(ctx)
		if err == nil && id != account.ID {
			err = resource.Errorf(cloud.CodeUnusable, "The credentials belong to account %s, not %s.", id, account.ID).
				WithHint("Correct %s.id, or name a role in that account.", at)
		}
		var lacking error
		if checker, ok := session.(cloud.RightsChecker); ok && err == nil && !readOnly {
			lacking = checker.CheckRights(ctx, regions)
		}
		return vendor.Dialect().Name + " accepts Vault's credentials for " + account.Vendor().AccountNoun + " " + id, cmp.Or(errors.Join(err, session.Close(ctx)), lacking)
	}}
}

// regionsOf returns the regions of a cloud that the guardrails name. The first is the defaults' first, or else its home.
func regionsOf(defaults config.Guardrails, owners map[string]config.Guardrails, vendor *resource.Vendor) []string {
	regions := vendor.Among(defaults.Regions)
	if len(regions) == 0 {
		regions = []string{vendor.HomeRegion}
	}
	for _, owner := range slices.Sorted(maps.Keys(owners)) {
		for _, region := range vendor.Among(owners[owner].Regions) {
			if !slices.Contains(regions, region) {
				regions = append(regions, region)
			}
		}
	}
	return regions
}

func checkEngine(ctx context.Context, svc *service.Service, clouds cloud.Clouds) (string, error) {
	var version string
	engine, err := terraform.NewEngine(ctx, svc.Config.Engine)
	if err == nil {
		version, err = engine.Version(ctx)
	}
	if err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "The engine cannot start: %v.", err).
			WithHint("Correct that setting. The image, and scripts/install-engine, provide an engine and a mirror.")
	}
	var warning probe.Warning
	for _, bp := range svc.Catalog.Reachable(ctx) {
		dialect := clouds.Of(bp.Vendor()).Dialect()
		lacks, err := engine.CheckMirror(bp.Files, dialect)
		if err != nil {
			return "", err
		}
		for _, lack := range lacks {
			if lack.Name == dialect.Provider() && svc.Catalog.Own.Named(bp.Name) == bp {
				return "", resource.Errorf(resource.CodeUnavailable, "%s cannot run: %s.", bp.Name, lack.Problem).WithHint("%s", lack.Remedy)
			}
			warning.Message += fmt.Sprintf("%s cannot run: %s.\n", bp.Name, lack.Problem)
			warning.Hint += lack.Remedy + "\n"
		}
	}
	if warning.Message != "" {
		return "", &probe.Warning{Message: strings.TrimSpace(warning.Message), Hint: strings.TrimSpace(warning.Hint)}
	}
	return version + " runs, and the mirror has the providers of every blueprint", nil
}

// checkServices warns of the blueprints that some owner may use and an account's role cannot serve. An account that
// cannot be reached fails its own check.
func checkServices(ctx context.Context, svc *service.Service, clouds cloud.Clouds) (string, error) {
	offered := slices.DeleteFunc(svc.Catalog.Reachable(ctx), func(bp *blueprint.Blueprint) bool {
		return !slices.ContainsFunc(svc.Policy.Scopes(), func(scope resource.Scope) bool {
			return len(svc.Policy.Choices(scope, "", []string{bp.Name}, price.Shipped()).Blueprints) > 0
		})
	})
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(svc.Config.Accounts)) {
		sentences, err := unmanageable(ctx, svc.Config, clouds, name, offered...)
		if err != nil {
			sentences = []string{"It could not be asked."}
		}
		for _, sentence := range sentences {
			lines = append(lines, "accounts."+name+": "+sentence)
		}
	}
	if lines != nil {
		return "", &probe.Warning{Message: strings.Join(lines, "\n"), Hint: "To offer fewer blueprints, list the others under defaults.blueprints."}
	}
	return "every account's role can manage them", nil
}

// checkEvents posts an empty event. The plugin calls it invalid only after it has accepted the token.
func checkEvents(ctx context.Context, portal config.Backstage) (string, error) {
	if portal.URL == "" {
		return "backstage.url is not set, so no catalog is told of changes", nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, portal.URL+"/api/rigger/events", strings.NewReader("{}"))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+portal.EventsToken)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "Backstage does not answer: %v.", err).WithHint("Check backstage.url.")
	}
	defer reply.Body.Close()
	answer := fmt.Sprintf("Backstage answered %s at /api/rigger/events.", reply.Status)
	switch reply.StatusCode {
	case http.StatusBadRequest:
		return "the backend plugin accepts Rigger's token", nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return "", resource.Errorf(resource.CodeForbidden, "%s", answer).
			WithHint("Give backstage.events_token and Backstage's backend.auth.externalAccess the same token, allowed for the plugin rigger.")
	default:
		return "", resource.Errorf(resource.CodeUnavailable, "%s", answer).
			WithHint("Check backstage.url, and that the backend has @rigger/backstage-plugin-backend.")
	}
}
