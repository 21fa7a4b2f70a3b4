package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// RoleChecks returns a check of each role of each account.
func RoleChecks(cfg *config.Config, clouds cloud.Clouds) []probe.Check {
	var checks []probe.Check
	for _, name := range slices.Sorted(maps.Keys(cfg.Accounts)) {
		vendor := clouds.Of(cfg.Accounts[name].Vendor())
		checks = append(checks, roleCheck(cfg, vendor, name, false))
		if cfg.Accounts[name].PlanRole != "" {
			checks = append(checks, roleCheck(cfg, vendor, name, true))
		}
	}
	return checks
}

func roleCheck(c *config.Config, vendor cloud.Cloud, name string, readOnly bool) probe.Check {
	account, at, setting := c.Accounts[name], "accounts."+name, ".role"
	if readOnly {
		setting = ".plan_role"
	}
	regions := regionsOf(c.Defaults, c.Owners, account.Vendor())
	return probe.Check{Name: at + setting, Run: func(ctx context.Context) (string, error) {
		access := cloud.Access{Account: account, ReadOnly: readOnly, Name: "rigger-doctor"}
		session, err := vendor.Connect(ctx, cloud.Target{AccountID: account.ID, Region: regions[0]}, access)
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
		return vendor.Dialect().Name + " accepts Vault's credentials for " +
			account.Vendor().AccountNoun + " " + id, cmp.Or(errors.Join(err, session.Close(ctx)), lacking)
	}}
}

// regionsOf returns the regions of a cloud that the guardrails name. The first is the defaults' first, or else its
// home.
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

// CheckEngine starts the engine, and holds its mirror against some blueprints. One of the process's own must be able
// to run.
func CheckEngine(
	ctx context.Context, cfg *config.Config, clouds cloud.Clouds,
	own *blueprint.Catalog, blueprints []*blueprint.Blueprint,
) (string, error) {
	var version string
	engine, err := terraform.NewEngine(ctx, cfg.Engine, cfg.PrivateFiles()...)
	if err == nil {
		version, err = engine.Version(ctx)
	}
	if err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "The engine cannot start: %v.", err).
			WithHint("Correct that setting. The image, and scripts/install-engine, provide an engine and a mirror.")
	}
	var warning probe.Warning
	for _, bp := range blueprints {
		dialect := clouds.Of(bp.Vendor()).Dialect()
		lacks, err := engine.CheckMirror(bp.Files, dialect)
		if err != nil {
			return "", err
		}
		for _, lack := range lacks {
			if lack.Name == dialect.Provider() && own.Named(bp.Name) == bp {
				return "", resource.Errorf(resource.CodeUnavailable, "%s cannot run: %s.", bp.Name, lack.Problem).
					WithHint("%s", lack.Remedy)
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

// CheckServices warns of the blueprints that an account's role cannot serve. An account that cannot be reached fails
// its own check.
func CheckServices(
	ctx context.Context, cfg *config.Config, clouds cloud.Clouds, offered []*blueprint.Blueprint,
) (string, error) {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(cfg.Accounts)) {
		sentences, err := unmanageable(ctx, cfg, clouds, name, offered...)
		if err != nil {
			sentences = []string{"It could not be asked."}
		}
		for _, sentence := range sentences {
			lines = append(lines, "accounts."+name+": "+sentence)
		}
	}
	if lines != nil {
		return "", &probe.Warning{
			Message: strings.Join(lines, "\n"), Hint: "To offer fewer blueprints, list the others under defaults.blueprints.",
		}
	}
	return "every account's role can manage them", nil
}
