package service_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// tokenFor has by issue a token, for someone else unless whom is empty, and signs in with it.
func (w *world) tokenFor(by, whom resource.Caller) resource.Caller {
	request := resource.TokenRequest{Name: "test", User: whom.User, Groups: whom.Groups}
	issued, err := w.Tokens.IssueToken(w.t.Context(), by, request)
	require.NoError(w.t, err)
	caller, err := w.Tokens.Authenticate(w.t.Context(), issued.Secret)
	require.NoError(w.t, err)
	return caller
}

func inProduction(name, owner string) resource.Request {
	request := creation(name, owner, "t3.nano")
	request.Tags = []string{"production"}
	return request
}

func TestATokenCannotApproveTheRequestOfItsIssuer(t *testing.T) {
	w, admin := newWorld(t), servicetest.Admin
	lent := w.tokenFor(admin, leadA)
	laundered := w.tokenFor(lent, resource.Caller{})
	own := w.hold(admin, inProduction("own", teamA))
	for _, approver := range []resource.Caller{lent, laundered} {
		require.ErrorContains(t, w.approve(approver, own), "also issued this token")
	}
	require.NoError(t, w.approve(w.tokenFor(leadA, resource.Caller{}), own))
	require.Empty(t, w.ends(completes, resource.RunSucceeded).Approval.TokenIssuers)

	asked := w.hold(w.tokenFor(admin, devA), inProduction("asked", teamA))
	require.Equal(t, []string{admin.User}, asked.TokenIssuers())
	require.NoError(t, w.approve(admin, asked))
	w.ends(completes, resource.RunSucceeded)

	require.NoError(t, w.approve(lent, w.hold(devA, inProduction("other", teamA))))
	require.Equal(t, []string{admin.User}, w.ends(completes, resource.RunSucceeded).Approval.TokenIssuers)
	for _, filter := range []store.AuditFilter{{Resource: "asked", Action: "request"}, {Resource: "other", Action: "run"}} {
		entries, err := w.Store.AuditEntries(t.Context(), filter, store.Paging{Limit: 1})
		require.NoError(t, err)
		require.Contains(t, entries.Items[0].Detail, "with a token issued by "+admin.User)
	}
}

func TestTheUpgradeFindsWhoIssuedTheTokensThatExist(t *testing.T) {
	w, admin := newWorld(t), servicetest.Admin
	own := w.tokenFor(leadB, resource.Caller{})
	lent := w.tokenFor(admin, leadA)
	laundered := w.tokenFor(w.tokenFor(lent, resource.Caller{}), resource.Caller{})
	fromTheHost := w.tokenFor(access.System("bootstrap"), devA)

	migration, err := os.ReadFile("../../migrations/014_token_issuers.sql")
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

func TestAReceiverIsToldWhatRefersToTheResource(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Rules = nil })
	w.do(devB, creation("source", teamB, "t3.nano"))
	follower := creation("follower", teamB, "t3.nano")
	follower.References = following("follower", "source").References
	w.do(devB, follower)

	run := w.hold(devB, resource.Request{Name: "source", Owner: teamA})
	require.Contains(t, run.Approval.Reasons, "follower of team-b refers to it, which keeps it from being destroyed.")
}

func TestATransferWaitsForItsReceiver(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Defaults.MaxResources, c.Rules = 2, nil })
	w.do(devA, creation("first", teamA, "t3.nano"))
	w.do(devB, creation("source", teamB, "t3.nano"))
	gift := creation("gift", teamB, "t3.nano")
	gift.Deliver, gift.References = &resource.Deliver{VaultPath: "orders"}, following("gift", "source").References
	w.do(devB, gift)

	run := w.hold(devB, resource.Request{Name: "gift", Owner: teamA})
	require.Equal(t, []string{
		"team-b would hand gift to team-a, with its cost.", "It would write to rigger/apps/team-a/orders in Vault.",
		"Its input security_group_ids follows source.security_group_id.",
	}, run.Approval.Reasons)
	require.Equal(t, teamB, w.get("gift").Owner)
	require.ErrorContains(t, w.approve(leadB, run), "Only a member of "+teamA)
	w.do(devA, creation("second", teamA, "t3.nano")) // The offer has none of the quota.
	require.NoError(t, w.approve(devA, run))
	require.Equal(t, resource.CodeQuota, w.ends(completes, resource.RunFailed).Error.Code)
	w.do(devA, resource.Request{Action: resource.Destroy, Name: "second"})

	typo := w.hold(devB, resource.Request{Name: "gift", Owner: "team-bb"})
	_, err := w.Approvals.Cancel(t.Context(), devB, typo.ID, "")
	require.NoError(t, err)
	w.reject(devA, w.hold(devB, resource.Request{Name: "gift", Owner: teamA}))
	require.Equal(t, teamB, w.get("gift").Owner)

	require.NoError(t, w.approve(devA, w.hold(devB, resource.Request{Name: "gift", Owner: teamA})))
	w.ends(completes, resource.RunSucceeded)
	require.Equal(t, teamA, w.get("gift").Owner)
	inBoth := resource.Caller{User: "user:default/both", Groups: []string{teamA, teamB}}
	w.do(inBoth, resource.Request{Name: "gift", Owner: teamB})
	w.do(servicetest.Admin, resource.Request{Name: "gift", Owner: teamA})
}

func TestARevertAsksBeforeDoingMoreThanWasListed(t *testing.T) {
	w := newWorld(t)
	id := w.do(devB, creation("web", teamB, "t3.nano")).ResourceID
	revert := func(listed, since string, status resource.RunStatus) *resource.Run {
		w.cloud[id] = machine{Type: listed, Owner: teamB, Power: resource.PowerRunning}
		w.do(devB, resource.Request{Action: resource.Check, Name: "web"})
		w.cloud[id] = machine{Type: since, Owner: teamB, Power: resource.PowerRunning}
		_, err := drift.Decide(t.Context(), w.Service, devB, "web", "", resource.DriftDecision{Decision: "revert"})
		require.NoError(t, err)
		return w.ends(completes, status)
	}
	revert("t3.small", "t3.small", resource.RunSucceeded)

	run := revert("t3.small", "m5.large", resource.RunWaiting)
	require.Equal(t, []string{"The revert does more than the drift listed: aws_instance.this.instance_type."}, run.Approval.Reasons)
	w.reject(devB, run)
	_, err := w.retry(devB, run)
	require.NoError(t, err)
	run = w.ends(completes, resource.RunWaiting)
	require.Equal(t, "m5.large", w.cloud[id].Type)
	require.NoError(t, w.approve(devB, run))
	w.ends(completes, resource.RunSucceeded)
	require.Equal(t, "t3.nano", w.cloud[id].Type)
}
