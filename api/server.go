// Package api serves Rigger's HTTP interface, and keeps each resource's repository in step with it.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/api/internal/backstage"
	"github.com/rigger/rigger/api/internal/record"
	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/api/internal/workload"
	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

const shutdownGrace = 10 * time.Second

type server struct {
	service   *service.Service
	store     *store.Store
	forge     *repo.Forge
	records   *record.Keeper
	verifier  *backstage.Verifier
	workloads *workload.Verifier
	watcher   *store.Watcher
	workers   Workers
	limits    *limiter
	strangers *strangers
	log       *slog.Logger
	// largeCalls has a semaphore for each pool.
	largeCalls sync.Map
	// stopping is closed when streams must end, so that their clients move to another process.
	stopping <-chan struct{}
}

// Run serves until ctx ends.
func Run(ctx context.Context, svc *service.Service, watcher *store.Watcher, workers Workers, log *slog.Logger) error {
	forge, err := repo.New(svc.Config.Forge, svc.Store)
	if err != nil {
		return err
	}
	workloads, err := workload.NewVerifier(svc.Config.OIDC)
	if err != nil {
		return err
	}
	if err := svc.Catalog.KeepBlueprints(ctx); err != nil {
		return err
	}
	if err := svc.Catalog.Own.Withheld(); err != nil {
		log.Warn("a built-in stack is not offered, since blueprint_dir replaces a member of it", "error", err)
	}
	web, err := newWebServer(svc.Config.API.TLS, log)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", svc.Config.API.Listen)
	if err != nil {
		return fmt.Errorf("opening api.listen: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	s := &server{
		service: svc, store: svc.Store, forge: forge, verifier: backstage.NewVerifier(svc.Config.Backstage),
		watcher: watcher, limits: newLimiter(svc.Config.API.RequestsPerSecond), log: log, stopping: ctx.Done(),
		records: record.New(svc, forge, log), workloads: workloads, strangers: newStrangers(), workers: workers,
	}
	web.Handler, _ = s.router()

	svc.Batches.Propose = s.records.Submit
	group.Go(func() error { return s.records.Run(ctx) })
	group.Go(func() error { return svc.Batches.Run(ctx, log) })
	group.Go(func() error {
		log.Info("the API is ready", "address", listener.Addr().String(), "tls", web.TLSConfig != nil)
		return serve(web, listener)
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if web.Shutdown(grace) != nil {
			return web.Close()
		}
		return nil
	})
	return group.Wait()
}

func (s *server) router() (http.Handler, huma.API) {
	router := chi.NewRouter()
	router.Use(middleware.Recoverer, traced, s.guard)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, resource.Errorf(resource.CodeNotFound, "There is no such route.").
			WithHint("/openapi.json lists them all."))
	})
	probe.Mount(router, s.store.Ping)
	router.Post("/webhooks/forge", s.webhook)
	router.Post(work.Path+"{call}", s.workerCall)
	router.Get("/login", s.loginPage)

	settings := huma.DefaultConfig("Rigger", "1")
	settings.Info.Description = "Self-service cloud resources for Backstage."
	settings.DocsPath, settings.SchemasPath, settings.CreateHooks = "", "", nil
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: exact.Unmarshal}
	settings.Formats = map[string]huma.Format{"application/json": format, "json": format}
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer",
			Description: "An API token, an OIDC token that is mapped to an owner, or a Backstage plugin token for the " +
				"audience rigger."},
	}
	settings.Security = []map[string][]string{{"bearer": {}}}
	api := humachi.New(router, settings)
	s.requestRoutes(api)
	s.resourceRoutes(api)
	s.runRoutes(api)
	s.batchRoutes(api)
	s.bulkRoutes(api)
	s.logRoutes(api)
	s.formRoutes(api)
	s.blueprintRoutes(api)
	s.tokenRoutes(api)
	s.adminRoutes(api)
	s.auditRoutes(api)
	s.poolRoutes(api)
	s.guardrailsRoutes(api)
	s.driftRoutes(api)
	s.complianceRoutes(api)
	s.snapshotRoutes(api)
	s.discoveryRoutes(api)
	return router, api
}
