package worker

import (
	"context"
	"encoding/json"
	"time"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// updateLimit is how long a provider's reply waits for the database. After that only Terraform knows of the object.
const updateLimit = 5 * time.Second

// createLog keeps a resource's create journal in the database, encrypted as its state is.
type createLog struct{ *job }

// createContext binds an entry to its resource, so that it cannot be moved to another.
func (l createLog) createContext() string { return "create/" + l.run.ResourceID }

func (l createLog) seal(create terraform.Create) (store.Create, error) {
	row := store.Create{ID: create.ID, Address: create.Address}
	text, err := json.Marshal(create)
	if err == nil {
		row.Sealed, err = l.state.sealer.Seal(text, l.createContext())
	}
	return row, err
}

// Intend outlasts an outage of the database for as long as Terraform waits.
func (l createLog) Intend(ctx context.Context, create terraform.Create) error {
	row, err := l.seal(create)
	if err != nil {
		return err
	}
	return l.persist(func(attempt context.Context) error {
		if ctx.Err() != nil || !l.tenure.safe() {
			return store.ErrLeaseLost
		}
		return l.attempt.Intend(attempt, row)
	})
}

func (l createLog) Update(create terraform.Create) {
	l.sentry.noteMade(create)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.working), updateLimit)
	defer cancel()
	row, err := l.seal(create)
	if err == nil {
		err = l.service.Store.UpdateCreate(ctx, row)
	}
	if err != nil {
		l.log.Warn("the result of a create is not in the journal", "type", create.Type, "error", err)
	}
}

func (l createLog) read(ctx context.Context) ([]terraform.Create, error) {
	rows, err := l.service.Store.Creates(ctx, l.run.ResourceID)
	creates := make([]terraform.Create, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		var text []byte
		if text, err = l.service.Secrets.Vault.Open(ctx, rows[i].Sealed, l.createContext()); err == nil {
			creates[i].ID, err = rows[i].ID, exact.Unmarshal(text, &creates[i])
		}
	}
	l.sentry.noteUnfinished(creates)
	return creates, err
}
