package request_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestTheRetryOfAnAdoptionWritesItsCodeAnew(t *testing.T) {
	w, ctx := st.NewWorld(t), t.Context()
	export := &resource.Export{
		ID: uuid.NewString(), CreatedAt: resource.Now(), Files: map[string]string{"main.tf": "# As it was."},
		Selection: resource.Selection{
			Account: "123456789012", Region: "us-east-1", Types: []string{"aws_vpc"},
			CloudID: "vpc-1", LeaveOut: []string{"subnet-1"},
		},
	}
	require.NoError(t, w.Store.InTx(ctx, func(tx *store.Tx) error { return tx.PutExport(ctx, export) }))
	failed := w.Run(st.Admin, resource.Request{
		Action: resource.Adopt, Name: "network", Owner: st.TeamB, Region: "us-east-1",
		Type: "aws_vpc", CloudID: "vpc-1", Export: export.ID,
	}, st.FailsPlanning, resource.RunFailed)

	retried, err := w.Retry(st.Admin, failed)
	require.NoError(t, err)
	require.Equal(t, &resource.Adoption{Type: "aws_vpc", LeaveOut: []string{"subnet-1"}}, retried.Options.Adoption)
	require.Equal(t, "Adopt vpc-1", retried.Title)
}
