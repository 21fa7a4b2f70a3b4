package batch

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// hold locks the resources of some items, and reports whether the pass may work on them. A pass takes such locks only
// once. From then on it has those of references and quotas, for which the holder of any other resource may be waiting.
// So it leaves further items to the next pass.
func (p *pass) hold(ctx context.Context, items []*resource.BatchItem) (bool, error) {
	var lacking []string
	for _, item := range items {
		if !p.held[item.Name] {
			lacking = append(lacking, item.Name)
		}
	}
	switch {
	case len(lacking) == 0:
		return true, nil
	case len(p.held) > 0:
		p.unfinished = true
		return false, nil
	}
	// Items that are busy or have nothing to change come in runs, and each would otherwise take a pass.
	if p.nth > 1 {
		next := p.itemsWhere(func(item *resource.BatchItem) bool { return item.Status.Ahead() && !p.tried[item.Name] })
		for _, item := range next[:min(len(next), resource.MaxBatchWidth)] {
			lacking = append(lacking, item.Name)
		}
	}
	return true, p.lockNames(ctx, lacking)
}

// holdStack is hold for a step that takes a stack to the gate, which counts quotas.
func (p *pass) holdStack(ctx context.Context) (bool, error) {
	if p.lead == nil {
		return true, nil
	}
	return p.hold(ctx, p.batch.Items)
}

func (p *pass) lockNames(ctx context.Context, names []string) error {
	p.held = map[string]bool{}
	for _, name := range names {
		p.held[name] = true
	}
	return p.tx.LockNames(ctx, names)
}

// itemsWhere returns the items of which is holds.
func (p *pass) itemsWhere(is func(*resource.BatchItem) bool) (items []*resource.BatchItem) {
	for _, item := range p.batch.Items {
		if is(item) {
			items = append(items, item)
		}
	}
	return items
}
