package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/worker"
)

// checkTimeout leaves a new IAM user's keys the time to start working.
const checkTimeout = 2 * time.Minute

// finding is the result of one check.
type finding struct {
	Check   string `json:"check"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Warning leaves OK true.
	Warning bool `json:"warning"`
}

func doctorCommand() *cobra.Command {
	var only string
	cmd := configured("doctor", "Check everything that Rigger depends on",
		func(cmd *cobra.Command, cfg *config.Config, db *store.Store) error {
			roles := []role{apiRole, workerRole}
			// A pool's file has nothing of the API's.
			if cfg.Pooled() && cfg.Database.URL == "" {
				roles = []role{workerRole}
			}
			if only != "" {
				name, err := resource.ParseChoice("only", only, []string{apiRole.name, workerRole.name})
				if err != nil {
					return err
				}
				roles = slices.DeleteFunc([]role{apiRole, workerRole}, func(r role) bool { return r.name != name })
			}
			var checks []probe.Check
			// Each role's settings report a missing address.
			if cfg.Database.URL != "" {
				checks = append(checks, probe.Check{Name: "database", Run: func(ctx context.Context) (string, error) {
					return checkDatabase(ctx, db)
				}})
			}
			for _, role := range roles {
				more, done, err := role.allChecks(cfg, db)
				if err != nil {
					checks = append(checks, probe.Check{Name: role.name + " settings", Run: func(context.Context) (string, error) {
						return "", err
					}})
					continue
				}
				defer done()
				checks = append(checks, more...)
			}
			findings := runChecks(cmd.Context(), checks)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			return reportFindings(cmd, findings)
		})
	cmd.Flags().StringVar(&only, "only", "", "api or worker, where only that process's secrets are at hand")
	return cmd
}

// allChecks returns a role's checks, which work until done is called.
func (r role) allChecks(cfg *config.Config, db *store.Store) (checks []probe.Check, done func(), err error) {
	if err := r.check(cfg); err != nil {
		return nil, nil, err
	}
	if r.isWorker() && cfg.Pooled() {
		options, err := pooledOptions(cfg, slog.New(slog.DiscardHandler))
		if err != nil {
			return nil, nil, err
		}
		return worker.PooledChecks(options), options.Vault.Close, nil
	}
	svc, done, err := r.open(cfg, db, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, nil, err
	}
	login := probe.Check{Name: r.name + ".vault_auth", Run: func(ctx context.Context) (string, error) {
		return checkVault(ctx, svc, r.name)
	}}
	return append([]probe.Check{login}, r.checks(svc)...), done, nil
}

func checkDatabase(ctx context.Context, db *store.Store) (string, error) {
	if err := db.Ping(ctx); err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "PostgreSQL cannot be used: %v.", err).
			WithHint("Check database.url, and that the database and its user exist.")
	}
	err := db.CheckSchema(ctx)
	if errors.Is(err, store.ErrOutdated) {
		err = resource.Errorf(resource.CodeUnavailable, "The schema at database.url is out of date.").
			WithHint("Run rigger migrate.")
	}
	if err == nil {
		err = checkNotifications(ctx, db)
	}
	return "the schema is up to date", err
}

func checkVault(ctx context.Context, svc *service.Service, role string) (string, error) {
	if svc.Secrets.Vault == nil {
		return "not set, so the API takes no sensitive inputs and hands out no state", nil
	}
	const purpose = "doctor"
	sealed, err := svc.Secrets.Vault.Seal(ctx, []byte(purpose), purpose)
	if err == nil {
		_, err = svc.Secrets.Vault.Open(ctx, sealed, purpose)
	}
	settings := svc.Config.Vault
	if refusal, ok := errors.AsType[*resource.Error](err); ok {
		switch {
		case refusal.Code == vault.CodeUnavailable:
			err = refusal.WithHint("Check vault.address, and that Vault is unsealed.")
		case strings.Contains(refusal.Message, settings.TransitMount+"/"):
			err = refusal.WithHint(
				"Check vault.transit_mount and vault.transit_key, and that %s.vault_auth is valid and its policy allows that key.",
				role,
			)
		case refusal.Code == vault.CodeDenied:
			err = refusal.WithHint("Correct %s.vault_auth. An AppRole's secret id may have expired.", role)
		}
	}
	return "logs in, and encrypts and decrypts with the key " + settings.TransitKey, err
}

func runChecks(ctx context.Context, checks []probe.Check) []finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	findings := make([]finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			message, err := check.Run(ctx)
			findings[i] = finding{Check: check.Name, OK: err == nil, Message: message}
			if warning, ok := errors.AsType[*probe.Warning](err); ok {
				findings[i] = finding{Check: check.Name, OK: true, Warning: true, Message: warning.Message, Hint: warning.Hint}
			} else if known, ok := errors.AsType[*resource.Error](err); ok {
				findings[i].Message, findings[i].Hint = known.Message, known.Hint
			} else if err != nil {
				findings[i].Message = err.Error()
			}
		})
	}
	running.Wait()
	return findings
}

func reportFindings(cmd *cobra.Command, findings []finding) error {
	failed := len(slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.OK }))
	var err error
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(findings)
		// The findings are the one value on standard output, so the error below must not add another.
		_ = cmd.Flags().Set("json", "false")
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), formatFindings(findings))
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed", failed, len(findings))
	}
	return err
}

func formatFindings(findings []finding) string {
	var text strings.Builder
	for _, f := range findings {
		verdict := "FAIL"
		if f.Warning {
			verdict = "warn"
		} else if f.OK {
			verdict = "ok"
		}
		detail := strings.TrimSpace(f.Message + "\n" + f.Hint)
		fmt.Fprintf(&text, "%-6s%s: %s\n", verdict, f.Check, strings.ReplaceAll(detail, "\n", "\n      "))
	}
	return text.String()
}
