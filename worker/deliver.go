package worker

import "context"

// checkDelivery refuses, before anything is changed, a run that could not write its outputs. imminent says that the
// plan is applied next.
func (j *job) checkDelivery(ctx context.Context, imminent bool) error {
	return j.control.CheckDelivery(ctx, j.lease, imminent)
}

// thenDeliver ends a step by leaving Vault as the run wants it.
func thenDeliver(do func(*job, context.Context) error) func(*job, context.Context) error {
	return func(j *job, ctx context.Context) error {
		if err := do(j, ctx); err != nil {
			return err
		}
		return j.deliver(ctx)
	}
}

func (j *job) deliver(ctx context.Context) error {
	outputs := map[string]any{}
	for name, output := range j.state.parsed().Outputs {
		if output.Value != nil {
			outputs[name] = output.Value
		}
	}
	done, err := j.control.Deliver(ctx, j.lease, outputs)
	if done.Written != "" {
		j.runLog.infof("The outputs are in Vault, at %s.", done.Written)
	}
	for _, place := range done.Removed {
		j.runLog.infof("Removed every version of %s from Vault.", place)
	}
	return err
}
