package token_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestATokenCannotApproveTheRequestOfItsIssuer(t *testing.T) {
	w, admin := st.NewWorld(t), st.Admin
	lent := w.TokenFor(admin, st.LeadA)
	laundered := w.TokenFor(lent, resource.Caller{})
	own := w.Hold(admin, st.InProduction("own", st.TeamA))
	for _, approver := range []resource.Caller{lent, laundered} {
		require.ErrorContains(t, w.Approve(approver, own), "also issued this token")
	}
	require.NoError(t, w.Approve(w.TokenFor(st.LeadA, resource.Caller{}), own))
	require.Empty(t, w.Ends(st.Completes, resource.RunSucceeded).Approval.TokenIssuers)

	asked := w.Hold(w.TokenFor(admin, st.DevA), st.InProduction("asked", st.TeamA))
	require.Equal(t, []string{admin.User}, asked.TokenIssuers())
	require.NoError(t, w.Approve(admin, asked))
	w.Ends(st.Completes, resource.RunSucceeded)

	require.NoError(t, w.Approve(lent, w.Hold(st.DevA, st.InProduction("other", st.TeamA))))
	require.Equal(t, []string{admin.User}, w.Ends(st.Completes, resource.RunSucceeded).Approval.TokenIssuers)
	for _, filter := range []store.AuditFilter{{Resource: "asked", Action: "request"}, {Resource: "other", Action: "run.approve"}} {
		entries, err := w.Store.AuditEntries(t.Context(), filter, store.Paging{Limit: 1})
		require.NoError(t, err)
		require.Contains(t, entries.Items[0].Detail, "with a token issued by "+admin.User)
	}
}

func TestTheUpgradeFindsWhoIssuedTheTokensThatExist(t *testing.T) {
	w, admin := st.NewWorld(t), st.Admin
	own := w.TokenFor(st.LeadB, resource.Caller{})
	lent := w.TokenFor(admin, st.LeadA)
	laundered := w.TokenFor(w.TokenFor(lent, resource.Caller{}), resource.Caller{})
	fromTheHost := w.TokenFor(access.System("bootstrap"), st.DevA)

	migration, err := os.ReadFile("../../../migrations/014_token_issuers.sql")
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), w.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "ALTER TABLE tokens DROP COLUMN issuers;\n"+string(migration))
	require.NoError(t, err)

	for id, want := range map[string][]string{
		own.TokenID: nil, fromTheHost.TokenID: nil, lent.TokenID: {admin.User}, laundered.TokenID: {admin.User},
	} {
		var issuers []string
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT issuers FROM tokens WHERE id = $1`, id).Scan(&issuers))
		require.Equal(t, want, issuers)
	}
}
