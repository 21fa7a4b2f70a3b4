package terraform

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/worker/internal/provider"
)

// slowLog stores no update until it is let.
type slowLog struct{ stored chan struct{} }

func (slowLog) Intend(context.Context, Create) error { return nil }
func (l slowLog) Update(Create) <-chan struct{}      { return l.stored }

func TestNoChangeBuildsOnAnObjectThatIsNotWrittenDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := slowLog{make(chan struct{})}
		w := &Workspace{scribe: &scribe{log: log, turn: make(chan struct{}, 1)}}
		journal := w.scribe.journalFor("hashicorp/aws")
		record, err := journal(t.Context(), provider.Call{Type: "aws_vpc"})
		require.NoError(t, err)
		record(provider.Outcome{State: map[string]any{"id": "vpc-1"}})
		var made subject
		made.Resource.Type, made.Resource.Address = "aws_vpc", "aws_vpc.this"
		w.scribe.ended(made, false)

		let := make(chan error, 2)
		go func() { let <- w.guard(t.Context(), provider.Call{Deed: provider.Update}) }()
		go func() {
			_, err := journal(t.Context(), provider.Call{Type: "aws_subnet"})
			let <- err
		}()
		synctest.Wait()
		require.Empty(t, let)

		close(log.stored)
		require.NoError(t, <-let)
		require.NoError(t, <-let)
	})
}
