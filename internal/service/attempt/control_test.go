package attempt_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const (
	teamA    = "group:default/team-a"
	createID = "0b0e7f0c-52a5-4a3b-9d55-0d2f6f1c2a11"
)

// bench is a Control with a worker's rights in Vault.
type bench struct {
	*attempt.Control
	svc *service.Service
	t   *testing.T
}

func newBench(t *testing.T) bench {
	t.Parallel()
	svc, server := servicetest.New(t), sandboxtest.SharedVault(t)
	svc.Config.Vault.Address = server.Address
	client, err := vault.New(svc.Config.Vault, server.WorkerAuth, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	svc.Secrets.Vault = client
	return bench{attempt.New(svc, svc.Store.Watch(t.Context())), svc, t}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b bench) next() *work.Claim { return must(b.Claim(b.t.Context(), servicetest.Worker(b.svc))) }

// create claims the first run of a new resource.
func (b bench) create(name string) *work.Claim {
	servicetest.Queue(b.t, b.svc, name, teamA)
	return b.next()
}

// ask claims the run of a further request.
func (b bench) ask(asked resource.Request) work.Lease {
	must(b.svc.Requests.Submit(b.t.Context(), servicetest.Admin, request.Order{Request: asked}))
	return b.next().Lease
}

func (b bench) begin(lease work.Lease) {
	require.Nil(b.t, must(b.Judge(b.t.Context(), lease, work.Proposal{})).Needed)
	require.NoError(b.t, b.BeginApply(b.t.Context(), lease, work.Proposal{}, true))
}

func (b bench) succeed(lease work.Lease) {
	require.NoError(b.t, b.Finish(b.t.Context(), lease, work.Outcome{End: work.Succeeded}))
}

func (b bench) takeOver(lease work.Lease) *work.Claim {
	must(b.svc.Store.Renew(b.t.Context(), lease, 0))
	return b.next()
}

// stateOf returns a state with one bucket.
func stateOf(bucket string) work.State {
	const form = `{"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed", "type": "aws_s3_bucket",
		"name": "this", "instances": [{"attributes": {
			"id": %[1]q, "bucket": %[1]q, "arn": "arn:aws:s3:::%[1]s", "tags": {}, "tags_all": {}}}]}]}`
	return work.State{Data: fmt.Appendf(nil, form, bucket), Serial: 1, CloudIDs: []string{bucket}}
}

func TestEveryWriteIsFencedAfterATakeOver(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	claim := b.create("web-1")
	old := claim.Lease
	require.Nil(t, b.next(), "a live lease keeps the run")
	require.NoError(t, b.Append(ctx, old, []resource.LogLine{{Seq: 1, Text: "early"}}))
	require.NoError(t, b.Intend(ctx, old, work.Create{ID: createID, Data: []byte("sent")}))

	next := b.takeOver(old)
	require.True(t, next.TakenOver)
	require.Equal(t, work.Extent{Last: 1, Bytes: 5}, next.Logged)
	before := must(b.svc.Ledger.Run(ctx, old.RunID))
	errorOf := func(_ any, err error) error { return err }
	writes := map[string]error{
		"renew":     errorOf(b.Renew(ctx, old)),
		"enter":     b.Enter(ctx, old, "plan"),
		"log":       b.Append(ctx, old, []resource.LogLine{{Seq: 2, Text: "late"}}),
		"state":     b.SaveState(ctx, old, stateOf("late")),
		"intend":    b.Intend(ctx, old, work.Create{ID: createID}),
		"settle":    b.Settle(ctx, old, work.Settlement{ID: createID, Doubt: "aws_instance"}),
		"owe":       b.Owe(ctx, old, []resource.Stance{{ID: "i-1"}}),
		"advance":   b.Advance(ctx, old, resource.Progress{Sent: true}),
		"judge":     errorOf(b.Judge(ctx, old, work.Proposal{})),
		"apply":     b.BeginApply(ctx, old, work.Proposal{}, true),
		"reserve":   errorOf(b.Reserve(ctx, old, []string{"key"})),
		"unreserve": b.Unreserve(ctx, old, "key"),
		"derive":    errorOf(b.Derive(ctx, old, work.Derived{})),
		"protect":   b.Protect(ctx, old),
		"take":      b.Take(ctx, old, map[string]string{"i-1": "aws_instance.this"}),
	}
	require.NoError(t, b.Complete(ctx, old, work.Create{ID: createID, Address: "a.b", Data: []byte("made")}))
	require.NoError(t, b.KeepAside(ctx, old, claim.Resource.ID, stateOf("late")))
	for _, end := range []work.End{work.Succeeded, work.Failed, work.Cancelled, work.Held, work.Requeued} {
		writes[string(end)] = b.Finish(ctx, old, work.Outcome{End: end})
	}
	for name, err := range writes {
		require.ErrorIs(t, err, work.ErrLeaseLost, name)
	}

	require.Equal(t, before, must(b.svc.Ledger.Run(ctx, old.RunID)))
	require.Len(t, must(b.svc.Store.Log(ctx, old.RunID, 0, 10)), 1)
	require.Empty(t, must(b.Past(ctx, next.Lease)).Doubts)
	require.Equal(t, []work.Create{{ID: createID, Address: "a.b", Data: []byte("made")}}, must(b.Creates(ctx, next.Lease)))
	require.Nil(t, must(b.State(ctx, next.Lease)).Data, "what was kept aside is not current")
	require.Equal(t, stateOf("late").Data, must(b.svc.Secrets.OpenState(ctx, claim.Resource.ID, 1)))
}

func TestEachCallCanComeToAnotherProcess(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	another := func() *attempt.Control { return attempt.New(b.svc, new(store.Watcher)) }
	lease := b.create("web-1").Lease
	must(another().Judge(ctx, lease, work.Proposal{}))
	require.ErrorIs(t, another().Finish(ctx, lease, work.Outcome{End: work.Succeeded}), work.ErrRefused, "it has no pass")

	for range 2 {
		require.NoError(t, another().BeginApply(ctx, lease, work.Proposal{}, true))
	}
	require.NoError(t, another().SaveState(ctx, lease, stateOf("logs")))
	require.Equal(t, stateOf("logs").Data, must(another().State(ctx, lease)).Data)
	require.NoError(t, another().Finish(ctx, lease, work.Outcome{End: work.Succeeded}))
	require.True(t, must(b.svc.Ledger.Resource(ctx, "web-1")).Applied)
}

func TestAPassEndsWithItsAttempt(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	b.begin(lease)
	next := b.takeOver(lease).Lease
	require.ErrorIs(t, b.Finish(ctx, next, work.Outcome{End: work.Succeeded}), work.ErrRefused)
	_, err := b.State(ctx, lease)
	require.ErrorIs(t, err, work.ErrLeaseLost, "nor can the state be read any more")
}

func TestAnIncompleteOutcomeChangesNothing(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	for _, end := range []work.End{"", work.Failed, work.Held} {
		require.ErrorIs(t, b.Finish(ctx, lease, work.Outcome{End: end}), work.ErrRefused)
	}
	require.True(t, must(b.svc.Ledger.Run(ctx, lease.RunID)).Held())
}

func TestARunEndsAlthoughWhatItLeftCannotBeStored(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	b.begin(lease)
	left := &work.Aftermath{Observation: resource.Observation{Outputs: map[string]any{"name": "nul \x00"}}}
	require.NoError(t, b.Finish(ctx, lease, work.Outcome{End: work.Cancelled, Left: left}))
	require.Equal(t, resource.RunCancelled, must(b.svc.Ledger.Run(ctx, lease.RunID)).Status)
}

func TestAFailedCheckRecordsNoDrift(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	b.begin(lease)
	b.succeed(lease)

	lease = b.ask(resource.Request{Action: resource.Check, Name: "web-1"})
	found := work.Result{Drift: []resource.Change{{Address: "aws_instance.this", Action: resource.Delete}}}
	cause := resource.Errorf(resource.CodeUnavailable, "The cloud did not answer.")
	require.NoError(t, b.Finish(ctx, lease, work.Outcome{End: work.Failed, Cause: cause, Result: found}))
	drift := must(b.svc.Ledger.Resource(ctx, "web-1")).Drift
	require.Equal(t, resource.DriftUnknown, drift.Status)
	require.Empty(t, drift.Changes)
}

func TestACancelEndsTheWait(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	must(b.svc.Approvals.Cancel(ctx, servicetest.Admin, lease.RunID, ""))
	require.NoError(t, b.Await(ctx, lease, work.Standing{Recorded: true}, time.Hour))
	require.Equal(t, work.Standing{Cancelled: true, Recorded: true}, must(b.Renew(ctx, lease)))
	require.ErrorIs(t, b.BeginApply(ctx, lease, work.Proposal{}, true), work.ErrCancelled)
}

func TestALeaseReachesOnlyItsOwnJournal(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	own, other := b.create("web-1").Lease, b.create("web-2").Lease
	sent := work.Create{ID: createID, Data: []byte("a password")}
	require.NoError(t, b.Intend(ctx, own, sent))
	require.NoError(t, b.Complete(ctx, other, work.Create{ID: createID, Data: []byte("another")}))
	require.NoError(t, b.Settle(ctx, other, work.Settlement{ID: createID}))
	require.Empty(t, must(b.Creates(ctx, other)))
	require.Equal(t, []work.Create{sent}, must(b.Creates(ctx, own)))

	require.NoError(t, b.Settle(ctx, own, work.Settlement{ID: createID, Doubt: "aws_instance"}))
	require.Empty(t, must(b.Creates(ctx, own)))
	past := must(b.Past(ctx, own))
	require.True(t, past.InDoubt("aws_instance"))
	require.False(t, past.InDoubt("aws_s3_bucket"))
}

func TestOnlyAnUploadSaysThatAnObjectIsGone(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web-1").Lease
	b.begin(lease)
	rescued := stateOf("third")
	rescued.Rescued = true
	for _, state := range []work.State{stateOf("first"), stateOf("second"), rescued} {
		require.NoError(t, b.SaveState(ctx, lease, state))
	}
	past := must(b.Past(ctx, lease))
	require.Equal(t, work.Keys{work.Key("first")}, past.Deleted)
	require.ElementsMatch(t, work.Keys{work.Key("first"), work.Key("second"), work.Key("third")}, past.Held)
	require.Equal(t, 1, past.Begun)
}

func TestAStateCountsForOthersAsSoonAsItIsStored(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	holder, asker := b.create("web-1"), b.create("web-2").Lease
	bucket := func(name string) work.Question {
		values := must(statefile.Read(stateOf(name).Data)).Objects[0].Attributes
		object := &identity.Object{Type: "aws_s3_bucket", Values: values}
		place := identity.Place{Account: holder.Resource.AccountID, Region: "us-east-1"}
		return work.Question{Found: object, Planned: object, Place: place}
	}
	b.begin(holder.Lease)
	require.NoError(t, b.SaveState(ctx, holder.Lease, stateOf("logs")))
	require.Equal(t, work.Answer{Held: true, Namesake: "logs"}, must(b.Whose(ctx, asker, bucket("logs"))))
	require.Zero(t, must(b.Whose(ctx, asker, bucket("data"))))
	require.Zero(t, must(b.Whose(ctx, holder.Lease, bucket("logs"))), "a resource is no other")
}

func TestOutputsFollowTheRevisionAndTheLease(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	mount := map[string]any{"type": "kv", "options": map[string]any{"version": "2"}}
	server := sandboxtest.SharedVault(t)
	require.NoError(t, server.Call(ctx, http.MethodPost, "sys/mounts/secret", mount, nil))
	require.Eventually(t, func() bool {
		return server.Call(ctx, http.MethodGet, "secret/config", nil, nil) == nil
	}, time.Minute, 10*time.Millisecond, "a new mount refuses calls while it sets itself up")
	first := b.create("web-1")
	b.begin(first.Lease)
	b.succeed(first.Lease)
	outputs := map[string]any{"url": "https://web"}
	begin := func(path string) work.Lease {
		deliver := &resource.Deliver{VaultPath: path}
		lease := b.ask(resource.Request{Action: resource.Apply, Name: "web-1", Deliver: deliver})
		require.NoError(t, b.CheckDelivery(ctx, lease, true))
		b.begin(lease)
		return lease
	}

	lease := begin("old")
	old := must(b.Deliver(ctx, lease, outputs))
	b.succeed(lease)
	delivered := must(b.svc.Ledger.Resource(ctx, "web-1")).Delivered
	require.Equal(t, work.Delivery{Written: "secret/" + delivered.Path}, old)
	require.Equal(t, []string{"url"}, delivered.Keys)

	lost := begin("new")
	lease = b.takeOver(lost).Lease
	b.begin(lease)
	done, err := b.Deliver(ctx, lost, outputs)
	require.ErrorIs(t, err, work.ErrLeaseLost)
	require.Zero(t, done)
	require.Equal(t, []string{old.Written}, must(b.Deliver(ctx, lease, outputs)).Removed)
	require.Empty(t, must(b.Deliver(ctx, lease, outputs)).Removed, "it can be done twice")
}

func TestOneTeamsBurstDoesNotStarveAnother(t *testing.T) {
	b := newBench(t)
	for i := range 10 {
		servicetest.Queue(t, b.svc, fmt.Sprintf("burst-%d", i), "team-a")
	}
	servicetest.Queue(t, b.svc, "late", "team-b")
	var order []string
	for range 3 {
		order = append(order, b.next().Run.ResourceName)
	}
	require.Equal(t, []string{"burst-0", "late", "burst-1"}, order)
}

func TestAWorkerCannotWriteTheApprovalThatItsRunWaitsFor(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.create("web-1").Lease
	b.begin(first)
	b.succeed(first)
	lease := b.ask(resource.Request{Action: resource.Apply, Name: "web-1", Preview: true})
	forged := &resource.Approval{
		Kind: resource.Confirmation, PlanDigest: "its own", Asked: []string{"a permit"}, Decision: resource.Approved,
	}
	require.ErrorIs(t, b.Finish(ctx, lease, work.Outcome{End: work.Held, Approval: forged}), work.ErrRefused)

	forged.PlanDigest = must(b.Judge(ctx, lease, work.Proposal{})).Needed.PlanDigest
	require.NoError(t, b.Finish(ctx, lease, work.Outcome{End: work.Held, Approval: forged}))
	awaited := must(b.svc.Ledger.Run(ctx, lease.RunID)).Approval
	require.Empty(t, awaited.Asked)
	require.Empty(t, awaited.Decision)
}

func TestNothingIsDeliveredOrRetiredWithoutAPass(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.create("web-1").Lease
	b.begin(first)
	b.succeed(first)
	lease := b.ask(resource.Request{Action: resource.Destroy, Name: "web-1"})
	_, err := b.Deliver(ctx, lease, nil)
	require.ErrorIs(t, err, work.ErrRefused)
	require.ErrorIs(t, b.Redeliver(ctx, lease, nil), work.ErrRefused)
	require.ErrorIs(t, b.Finish(ctx, lease, work.Outcome{End: work.Succeeded}), work.ErrRefused)
}

func TestAStateThatCannotBeIndexedHoldsUpNoOther(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	const odd = `{"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed", "type": "aws_db_instance",
		"name": "this", "instances": [{"attributes": {"id": "db-\u0000", "resource_id": "db-\u0000"}}]}]}`
	require.NoError(t, b.SaveState(ctx, b.create("web-1").Lease, work.State{Data: []byte(odd)}))
	require.NoError(t, b.IndexStates(ctx))
}
