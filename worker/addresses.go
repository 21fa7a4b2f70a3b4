package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
)

// readdress gives the state the addresses of the bench's version, whichever version wrote it. Terraform follows only
// the moved blocks that it is shown, and only forwards. No code is generated, so none can reach a repository.
func (b *bench) readdress(ctx context.Context) error {
	data, _ := b.state.Load(ctx)
	addresses, err := statefile.Addresses(data)
	if err != nil {
		return err
	}
	crossing := work.Crossing{From: b.state.Blueprint(), To: b.blueprint.Digest, Addresses: addresses}
	unplaced := slices.ContainsFunc(addresses, func(address string) bool { return !b.blueprint.Places(address) })
	crosses := crossing.From != "" && crossing.From != crossing.To && len(addresses) > 0
	// An adoption settles its addresses itself.
	if !crosses && !unplaced || b.Run.Action == resource.Adopt {
		return b.state.Readdress(crossing.To, nil)
	}
	answer, err := b.control.Readdress(ctx, b.Lease, crossing)
	if err != nil {
		return err
	}
	// A destroy deletes the object at any address, and a stop or a start plans nothing.
	if answer.Refusal != nil && b.Run.Action != resource.Destroy && !b.Run.Action.Powers() {
		return answer.Refusal
	}
	for _, from := range slices.Sorted(maps.Keys(answer.Changes)) {
		b.runLog.Infof("%s is %s in this version of the blueprint.", from, answer.Changes[from])
	}
	return b.state.Readdress(crossing.To, answer.Changes)
}
