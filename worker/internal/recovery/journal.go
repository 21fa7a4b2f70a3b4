package recovery

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// updateLimit is how long a create's result may take to be stored. After that only Terraform knows of the object.
const updateLimit = 5 * time.Second

// Books are where the journal is kept, with what earlier runs have left on record.
type Books interface {
	Creates(context.Context, work.Lease) ([]work.Create, error)
	Intend(context.Context, work.Lease, work.Create) error
	Complete(context.Context, work.Lease, work.Create) error
	Settle(context.Context, work.Lease, work.Settlement) error
	Past(context.Context, work.Lease) (work.Past, error)
}

// Journal has each create of a resource from before it is sent until the state has its object.
type Journal struct {
	Books  Books
	Tenure *lease.Tenure
	// Witness hears of each entry that is read or completed.
	Witness interface {
		NoteEarlier([]terraform.Create)
		NoteMade(terraform.Create)
	}
	Logger *slog.Logger

	// past was read while the state was pastOf. It holds until that changes, or an entry is settled.
	past   *work.Past
	pastOf *statefile.State
}

// Intend outlasts an outage of the database for as long as Terraform waits.
func (j *Journal) Intend(ctx context.Context, create terraform.Create) error {
	data, err := json.Marshal(create)
	if err != nil {
		return err
	}
	return j.Tenure.Persist(func(attempt context.Context) error {
		if ctx.Err() != nil || !j.Tenure.Safe() {
			return work.ErrLeaseLost
		}
		return j.Books.Intend(attempt, j.Tenure.Lease, work.Create{ID: create.ID, Address: create.Address, Data: data})
	})
}

// Update adds what has become of a create, if the database answers in time.
func (j *Journal) Update(create terraform.Create) <-chan struct{} {
	j.Witness.NoteMade(create)
	done := make(chan struct{})
	go func() {
		defer close(done)
		j.complete(create)
	}()
	return done
}

func (j *Journal) complete(create terraform.Create) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(j.Tenure.Working), updateLimit)
	defer cancel()
	data, err := json.Marshal(create)
	if err == nil {
		err = j.Books.Complete(ctx, j.Tenure.Lease, work.Create{ID: create.ID, Address: create.Address, Data: data})
	}
	if err != nil {
		j.Logger.Warn("the result of a create is not in the journal", "type", create.Type, "error", err)
	}
}

func (j *Journal) read(ctx context.Context) ([]terraform.Create, error) {
	entries, err := j.Books.Creates(ctx, j.Tenure.Lease)
	if err != nil {
		return nil, err
	}
	creates := make([]terraform.Create, len(entries))
	for i, entry := range entries {
		creates[i].ID = entry.ID
		if err := exact.Unmarshal(entry.Data, &creates[i]); err != nil {
			return nil, err
		}
	}
	j.Witness.NoteEarlier(creates)
	return creates, nil
}

func (j *Journal) settle(ctx context.Context, settlement work.Settlement) error {
	j.past = nil
	return j.Books.Settle(ctx, j.Tenure.Lease, settlement)
}

// pastAt returns the resource's past, given its current state.
func (j *Journal) pastAt(ctx context.Context, current *statefile.State) (work.Past, error) {
	if j.past != nil && j.pastOf == current {
		return *j.past, nil
	}
	past, err := j.Books.Past(ctx, j.Tenure.Lease)
	if err == nil {
		j.past, j.pastOf = &past, current
	}
	return past, err
}
