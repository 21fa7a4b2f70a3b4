package worker

import (
	"context"
	"encoding/json"
	"time"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// updateLimit is how long a provider's reply waits for the database. After that only Terraform knows of the object.
const updateLimit = 5 * time.Second

// journal writes down a resource's creates, as the proxy tells of them.
type journal struct{ *job }

func entryOf(create terraform.Create) (work.Create, error) {
	data, err := json.Marshal(create)
	return work.Create{ID: create.ID, Address: create.Address, Data: data}, err
}

// Intend outlasts an outage of the database for as long as Terraform waits.
func (l journal) Intend(ctx context.Context, create terraform.Create) error {
	entry, err := entryOf(create)
	if err != nil {
		return err
	}
	return l.persist(func(attempt context.Context) error {
		if ctx.Err() != nil || !l.tenure.safe() {
			return work.ErrLeaseLost
		}
		return l.control.Intend(attempt, l.lease, entry)
	})
}

func (l journal) Update(create terraform.Create) {
	l.sentry.noteMade(create)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.working), updateLimit)
	defer cancel()
	entry, err := entryOf(create)
	if err == nil {
		err = l.control.Complete(ctx, l.lease, entry)
	}
	if err != nil {
		l.log.Warn("the result of a create is not in the journal", "type", create.Type, "error", err)
	}
}

func (l journal) read(ctx context.Context) ([]terraform.Create, error) {
	entries, err := l.control.Creates(ctx, l.lease)
	if err != nil {
		return nil, err
	}
	creates := make([]terraform.Create, len(entries))
	for i, entry := range entries {
		if err := exact.Unmarshal(entry.Data, &creates[i]); err != nil {
			return nil, err
		}
		creates[i].ID = entry.ID
	}
	l.sentry.noteUnfinished(creates)
	return creates, nil
}
