package worker

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
)

const staleVault = "Vault still has the secrets from before this run, which may not work until an apply succeeds."

// settleSecrets gives Vault the secrets that an apply which ended early has put in force. It returns what stays in
// doubt, which is "" if nothing does, and nil if the run has no bearing on that.
func (b *bench) settleSecrets(ctx context.Context, found work.Aftermath) *string {
	outputs := b.state.Parsed().Outputs
	if !b.Resource.Applied || b.shown == nil || b.shown.SecretsLeft(nil) == nil || !anySensitive(outputs) {
		return nil
	}
	left := b.shown.SecretsLeft(found.Done)
	doubt := resource.DoubtOver(left)
	switch {
	case doubt != "":
		return &doubt
	case !found.Unsure && len(found.Done) == 0:
		return nil
	case b.Resource.Delivered == nil:
		return new("")
	// An output may have a secret before the object that is to take it does.
	case left != nil || !b.redeliver(ctx, found.Outputs):
		return new(staleVault)
	}
	return new("")
}

func anySensitive(outputs map[string]statefile.Output) bool {
	for _, output := range outputs {
		if output.Sensitive {
			return true
		}
	}
	return false
}

// redeliver writes the keys that Vault has, and reports whether it could. The plain outputs are as the resource shows
// them, since those in the state may echo an input that was not applied.
func (b *bench) redeliver(ctx context.Context, shown map[string]any) bool {
	delivered, outputs := b.Resource.Delivered, map[string]any{}
	for _, key := range delivered.Keys {
		outputs[key] = shown[key]
		if outputs[key] == nil {
			outputs[key] = b.state.Parsed().Outputs[key].Value
		}
		if outputs[key] == nil {
			return false
		}
	}
	if err := b.control.Redeliver(ctx, b.Lease, outputs); err != nil {
		b.runLog.Warnf("Rigger could not write to Vault. %s", b.explain(err).Message)
		return false
	}
	b.runLog.Infof("The secrets that are now in force are in Vault, at %s/%s.", delivered.Mount, delivered.Path)
	return true
}
