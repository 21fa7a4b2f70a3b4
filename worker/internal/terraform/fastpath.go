package terraform

import (
	"context"
	"errors"
	"regexp"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// fastPath is the the cloud provider that a workspace runs itself. Left alone, Terraform hashes the provider's gigabyte,
// starts it several times and decodes thousands of schemas on every command. A nil fastPath is the plain way.
type fastPath struct {
	source  string
	program string
	schema  provider.Schema
	// process is nil until a command needs it.
	process *provider.Process
}

// unserved matches the errors of an engine that cannot attach to the provider or misses a schema.
var unserved = regexp.MustCompile(`(?i)TF_REATTACH_PROVIDERS|reattach|(load|obtain|retrieve)\w* (plugin|provider) schema|no schema (is )?(available|found)|` +
	`Invalid (resource type|data source)|(unsupported|unknown|not support) (resource|data source)`)

// Warm digests the provider and trims its schema for a module, so that the first run need not. The provider that it
// starts gets no credentials and no configuration.
func (e *Engine) Warm(ctx context.Context, files map[string][]byte, own cloud.Provider) error {
	if !e.fast {
		return nil
	}
	w, err := e.Open(ctx, Options{Files: files, Provider: own})
	if err != nil {
		return err
	}
	_, err = w.newFastPath(ctx)
	return errors.Join(err, w.Close())
}

// startFastPath leaves the workspace with a running provider, or on the plain way. A provider that has served once
// and now fails to start is a passing fault instead, because a plan saved one way cannot be applied the other.
func (w *Workspace) startFastPath(ctx context.Context) error {
	if w.plain {
		return nil
	}
	err := w.startProvider(ctx)
	if err == nil || ctx.Err() != nil || w.initialized {
		return err
	}
	w.leaveFastPath(err.Error())
	return nil
}

func (w *Workspace) leaveFastPath(reason string) {
	w.journal.log(resource.LevelWarn, "Running without the fast path, which is slower: "+reason+".")
	w.plain, w.fast, w.initialized = true, nil, false
}

func (w *Workspace) startProvider(ctx context.Context) (err error) {
	if w.fast == nil {
		if w.fast, err = w.newFastPath(ctx); err != nil {
			return err
		}
	}
	if w.fast.process != nil && !w.fast.process.Exited() {
		return nil
	}
	w.fast.stopProvider()
	w.fast.process, err = provider.Start(ctx, w.launch(w.fast.program), w.fast.schema)
	return err
}

func (w *Workspace) newFastPath(ctx context.Context) (*fastPath, error) {
	if w.module.Obstacle != "" {
		return nil, errors.New(w.module.Obstacle)
	}
	// Terraform checks no version of a provider that it attaches to, so the choice is made here.
	source := w.module.ProviderSource(w.engine.registry)
	program, err := provider.Find(w.engine.mirror, source, w.module.Constraints)
	if err != nil {
		return nil, err
	}
	schema, err := w.engine.cache.Schema(ctx, w.launch(program), append(w.module.Types, w.options.StateTypes...))
	if err != nil {
		return nil, err
	}
	return &fastPath{source: source, program: program, schema: schema}, nil
}

func (w *Workspace) launch(program string) provider.Launch {
	return provider.Launch{
		Program: program, Dir: w.dir.module(), SocketDir: w.dir.sockets(), Env: w.environment(), Log: w.replies.pipe.Name(),
		Permit: w.options.Permit,
	}
}

func (f *fastPath) stopProvider() {
	if f != nil && f.process != nil {
		f.process.Stop()
		f.process = nil
	}
}

// reattach points Terraform at the provider. On the plain way the option is empty and has no effect.
func (f *fastPath) reattach() *tfexec.ReattachOption {
	if f == nil {
		return tfexec.Reattach(nil)
	}
	return tfexec.Reattach(tfexec.ReattachInfo{f.source: f.process.ReattachConfig()})
}
