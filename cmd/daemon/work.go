package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/worker"
	"github.com/rigger/rigger/worker/remote"
)

// runWorker joins a worker to the database in the same process, until ctx ends and its runs have drained.
func runWorker(ctx context.Context, svc *service.Service, log *slog.Logger) error {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	watcher := svc.Store.Watch(lifetime)
	group, ctx := errgroup.WithContext(ctx)
	w, err := worker.Start(ctx, worker.Options{
		Config: svc.Config, Control: attempt.New(svc, watcher), Clouds: cloudsOf(svc.Config, svc.Secrets.Vault),
		Vault: svc.Secrets.Vault, Own: svc.Catalog.Own, Cache: &svc.Catalog.Cache, Version: version, Log: log,
	})
	if err != nil {
		return err
	}
	if err := serveProbes(lifetime, svc.Config.Worker.Listen, svc.Store.Ping); err != nil {
		return err
	}
	group.Go(func() error { return keepUp(ctx, svc, watcher, log) })
	w.Work()
	return group.Wait()
}

// runPooled joins a worker to its pool through the API, until ctx ends and its runs have drained.
func runPooled(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	options, err := pooledOptions(cfg, log)
	if err != nil {
		return err
	}
	defer options.Vault.Close()
	w, err := worker.Start(ctx, options)
	if err != nil {
		return err
	}
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	if err := serveProbes(lifetime, cfg.Worker.Listen, w.Ready); err != nil {
		return err
	}
	w.Work()
	return nil
}

// pooledOptions has all that a pool's worker has. Its caller must close the login to Vault.
func pooledOptions(cfg *config.Config, log *slog.Logger) (worker.Options, error) {
	options := worker.Options{Config: cfg, Cache: new(blueprint.Cache), Version: version, Log: log}
	if err := cfg.CheckWorker(); err != nil {
		return options, err
	}
	own, err := blueprint.LoadCatalog(cfg.BlueprintDir)
	if err != nil {
		return options, fmt.Errorf("loading blueprints: %w", err)
	}
	options.Own = own.For(cfg.Serves)
	options.Control, err = remote.New(cfg.Worker)
	if err != nil {
		return options, err
	}
	options.Vault, err = vault.New(cfg.Vault, cfg.Worker.VaultAuth, log)
	options.Clouds = cloudsOf(cfg, options.Vault)
	return options, err
}

func serveProbes(ctx context.Context, address string, ready func(context.Context) error) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("opening worker.listen: %w", err)
	}
	router := chi.NewRouter()
	probe.Mount(router, ready)
	server := &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}
