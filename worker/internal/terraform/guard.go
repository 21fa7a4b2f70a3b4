package terraform

import (
	"context"
	"errors"
	"sync"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Refusal is the error of a command that failed because Options.Guard refused a call.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }

// hearing is what the proxies have told of one command.
type hearing struct {
	mu      sync.Mutex
	creates []provider.Call
	refusal error
}

func (h *hearing) reset() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.creates, h.refusal = nil, nil
}

func (h *hearing) result() (creates []provider.Call, refusal error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.creates, h.refusal
}

// guard keeps a planned create for the plan's result, and puts every other call to Options.Guard.
func (w *Workspace) guard(ctx context.Context, call provider.Call) (err error) {
	if call.Deed != provider.PlanCreate && w.options.Guard != nil {
		err = w.options.Guard(ctx, call)
	}
	// A create waits in the journal, beside its own entry.
	if call.Deed == provider.Update || call.Deed == provider.Delete || call.Deed == provider.Invoke {
		w.scribe.catchUp()
	}
	h := &w.heard
	h.mu.Lock()
	defer h.mu.Unlock()
	if call.Deed == provider.PlanCreate {
		h.creates = append(h.creates, call)
	}
	if err == nil {
		return nil
	}
	if h.refusal == nil {
		h.refusal = &Refusal{err}
	}
	// Terraform logs the text, and that of an unclassified error can name hosts and users.
	if resource.CodeOf(err) == "" {
		return resource.Errorf(resource.CodeUnavailable, "Rigger could not tell whether this call may be made.")
	}
	return err
}

// Probe returns the provider of a source as the last command left it, or nil if that did not run it. The account is ""
// for the resource's own.
func (w *Workspace) Probe(source, account string) provider.Probe {
	if p := w.providers[source]; p != nil && p.proxy != nil {
		return p.proxy.Probe(account)
	}
	return nil
}

// catalogOf returns how to get a program's catalog. It is read once, and only if a call needs it.
func (w *Workspace) catalogOf(program string) func(context.Context) (*identity.Catalog, error) {
	launch := w.launch(program)
	var mu sync.Mutex
	var catalog *identity.Catalog
	return func(ctx context.Context) (_ *identity.Catalog, err error) {
		mu.Lock()
		defer mu.Unlock()
		if catalog == nil {
			catalog, err = w.engine.cache.Catalog(ctx, launch)
		}
		return catalog, err
	}
}

// Catalogs returns those of a module's providers that the mirror has.
func (e *Engine) Catalogs(
	ctx context.Context, files map[string][]byte, own cloud.Provider,
) (catalogs []*identity.Catalog, err error) {
	w, err := e.Open(ctx, Options{Files: files, Provider: own})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if err := w.selectReleases(); err != nil {
		return nil, err
	}
	for _, release := range w.selected {
		if release.Program == "" {
			continue
		}
		catalog, err := w.catalogOf(release.Program)(ctx)
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, catalog)
	}
	return catalogs, nil
}

// explainProvider words the errors of a provider that was asked directly.
func (w *Workspace) explainProvider(diagnostics []string) error {
	for i, text := range diagnostics {
		diagnostics[i] = w.transcript.redact(text)
	}
	if cause := explain(w.options.Provider.Dialect, diagnostics); cause.Code != CodeFailed {
		return cause
	}
	return resource.Errorf(CodeFailed, "The provider says: %s", detail(diagnostics[0]))
}
