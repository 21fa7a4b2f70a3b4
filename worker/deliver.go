package worker

import (
	"context"
)

// deliver leaves Vault as the run wants it.
func (b *bench) deliver(ctx context.Context) error {
	outputs := map[string]any{}
	for name, output := range b.state.Parsed().Outputs {
		if output.Value != nil {
			outputs[name] = output.Value
		}
	}
	done, err := b.control.Deliver(ctx, b.Lease, outputs)
	if done.Written != "" {
		b.runLog.Infof("The outputs are in Vault, at %s.", done.Written)
	}
	for _, place := range done.Removed {
		b.runLog.Infof("Removed every version of %s from Vault.", place)
	}
	return err
}
