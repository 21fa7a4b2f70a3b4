package daemon

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/api"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/worker"
)

// role is the API or the worker. Each logs in to Vault as itself, even when they share a process.
type role struct {
	name  string
	check func(*config.Config) error
	auth  func(*config.Config) config.VaultAuth
	run   func(context.Context, *service.Service, *slog.Logger) error
}

var (
	apiRole = role{
		name: "api", check: (*config.Config).CheckAPI, run: api.Run,
		auth: func(cfg *config.Config) config.VaultAuth { return cfg.API.VaultAuth },
	}
	workerRole = role{
		name: "worker", check: (*config.Config).CheckWorker, run: worker.Run,
		auth: func(cfg *config.Config) config.VaultAuth { return cfg.Worker.VaultAuth },
	}
)

func serveCommand(use, short string, roles ...role) *cobra.Command {
	return configured(use, short, func(cmd *cobra.Command, cfg *config.Config, db *store.Store) error {
		for _, role := range roles {
			if err := role.check(cfg); err != nil {
				return err
			}
		}
		log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
		err := awaitDatabase(cmd.Context(), db, log)
		if err == nil {
			group, ctx := errgroup.WithContext(cmd.Context())
			for _, role := range roles {
				group.Go(func() error { return role.serve(ctx, cfg, db, log.With("role", role.name)) })
			}
			err = group.Wait()
		}
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}

// awaitDatabase outlasts an outage at start, and refuses a schema that has not been migrated.
func awaitDatabase(ctx context.Context, db *store.Store, log *slog.Logger) error {
	for failures := 1; ; failures++ {
		err := db.CheckSchema(ctx)
		if !store.Unreachable(err) {
			return err
		}
		log.Warn("waiting for the database", "error", err)
		if err := periodic.Sleep(ctx, min(periodic.Backoff(failures), 5*time.Second)); err != nil {
			return err
		}
	}
}

func (r role) serve(ctx context.Context, cfg *config.Config, db *store.Store, log *slog.Logger) (err error) {
	var secrets *vault.Client
	if auth := r.auth(cfg); auth.Method != "" {
		if secrets, err = vault.New(cfg.Vault, auth, log); err != nil {
			return err
		}
		defer secrets.Close()
	}
	svc, err := service.New(cfg, db, secrets)
	if err != nil {
		return err
	}
	return r.run(ctx, svc, log)
}
