package batch

import (
	"context"
	"encoding/json"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// storedOrder is an order as it waits for its turn.
type storedOrder struct {
	Order request.Order
	// Nulls names the inputs that are to be null, which JSON does not tell from those that are to be removed.
	Nulls []string `json:",omitempty"`
}

// orderContext binds a ciphertext to its batch, so that it cannot be moved to another.
func orderContext(batchID string) string { return "batch/" + batchID }

func (p *pass) sealOrder(ctx context.Context, order request.Order, secret bool) (store.BatchOrder, error) {
	stored := storedOrder{Order: order}
	for name, value := range order.Inputs {
		if _, null := value.(resource.Null); null {
			stored.Nulls = append(stored.Nulls, name)
		}
	}
	data, err := json.Marshal(stored)
	if err != nil || !secret {
		return store.BatchOrder{Data: data}, err
	}
	secrets, err := p.Secrets.Client()
	if err != nil {
		return store.BatchOrder{}, err
	}
	data, err = secrets.Seal(ctx, data, orderContext(p.batch.ID))
	return store.BatchOrder{Data: data, Sealed: true}, err
}

func (e *Engine) orderOf(
	ctx context.Context, q store.Queries, b *resource.Batch, item *resource.BatchItem,
) (none request.Order, _ error) {
	kept, err := q.BatchOrder(ctx, b.ID, item.Position)
	if err != nil {
		return none, err
	}
	if kept.Sealed {
		secrets, err := e.Secrets.Client()
		if err != nil {
			return none, err
		}
		kept.Data, err = secrets.Open(ctx, kept.Data, orderContext(b.ID))
		if err != nil {
			return none, err
		}
	}
	var stored storedOrder
	if err := exact.Unmarshal(kept.Data, &stored); err != nil {
		return none, err
	}
	for _, name := range stored.Nulls {
		stored.Order.Inputs[name] = resource.Null{}
	}
	return stored.Order, nil
}
