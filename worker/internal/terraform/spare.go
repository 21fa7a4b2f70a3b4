package terraform

import (
	"context"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/worker/internal/provider"
)

// spareLife is how long a spare waits. Its provider holds over 100 MB, which an idle worker should not.
const spareLife = time.Minute

// spare is an empty workspace whose provider has started, for the next run. It has no credentials until a run has it,
// and serves that run alone.
type spare struct {
	mu sync.Mutex
	// wanted ends when no more are to be made. It is nil if none ever were.
	wanted    context.Context
	workspace *Workspace
	// expiry must stop when a run takes the workspace, or it would keep all of that run in memory.
	expiry *time.Timer
}

// KeepSpare has the engine start a provider for the next run whenever one ends, until ctx does.
func (e *Engine) KeepSpare(ctx context.Context) {
	e.spare.mu.Lock()
	defer e.spare.mu.Unlock()
	e.spare.wanted = ctx
	context.AfterFunc(ctx, func() {
		if w := e.spare.take(); w != nil {
			_ = w.Close()
		}
	})
}

func (s *spare) take() (w *Workspace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w, s.workspace = s.workspace, nil
	if w != nil {
		s.expiry.Stop()
	}
	return w
}

// refill makes a spare unless there is one. If it cannot, the next run meets the cause itself.
func (e *Engine) refill(own cloud.Provider, program string) {
	s := &e.spare
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wanted == nil || s.wanted.Err() != nil || s.workspace != nil {
		return
	}
	w, err := e.empty(s.wanted, cloud.Provider{Dialect: own.Dialect, Environment: own.Environment, Fetch: own.Fetch})
	if err != nil {
		return
	}
	w.early, err = provider.StartEarly(s.wanted, w.lasting(w.launch(program)))
	if err != nil {
		_ = w.Close()
		return
	}
	s.workspace = w
	s.expiry = time.AfterFunc(spareLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.workspace == w {
			s.workspace, _ = nil, w.Close()
		}
	})
}

// workspaceFor returns the spare if it suits a run, and else a new workspace.
func (e *Engine) workspaceFor(ctx context.Context, options Options) (*Workspace, error) {
	if options.Backend.Address != "" {
		if w := e.spare.take(); w != nil && w.options.Provider.Fetch == options.Provider.Fetch {
			return w, nil
		} else if w != nil {
			_ = w.Close()
		}
	}
	return e.empty(ctx, options.Provider)
}
