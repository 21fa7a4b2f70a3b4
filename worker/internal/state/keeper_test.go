package state

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
	"github.com/rigger/rigger/worker/internal/runlog"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// shelf is a Store, and a lessor that has no news.
type shelf struct {
	current []byte
	aside   [][]byte
	refusal error
	// mark is the blueprint of current, and asideMark that of the last state kept aside.
	mark, asideMark string
}

func (s *shelf) State(context.Context, work.Lease) (work.State, error) {
	return work.State{Data: s.current, Blueprint: s.mark}, nil
}

func (s *shelf) SaveState(_ context.Context, _ work.Lease, state work.State) error {
	if s.refusal == nil {
		s.current, s.mark = state.Data, state.Blueprint
	}
	return s.refusal
}

func (s *shelf) KeepAside(_ context.Context, _ work.Lease, _ string, state work.State) error {
	s.aside, s.asideMark = append(s.aside, state.Data), state.Blueprint
	return nil
}

func (*shelf) Renew(context.Context, work.Lease) (work.Standing, error)     { return work.Standing{}, nil }
func (*shelf) Append(context.Context, work.Lease, []resource.LogLine) error { return nil }

func (*shelf) Await(ctx context.Context, _ work.Lease, _ work.Standing, _ time.Duration) error {
	<-ctx.Done()
	return ctx.Err()
}

func version(serial int, id string) []byte {
	return fmt.Appendf(nil, `{"version": 4, "serial": %d, "lineage": "one", "resources": [{"mode": "managed",
		"type": "aws_db_instance", "name": "this", "instances": [{"attributes": {"id": %q, "copy": "fixed"}}]}]}`, serial, id)
}

func open(t *testing.T, current []byte) (*Keeper, *shelf) {
	store := &shelf{current: current}
	claim := work.Claim{Term: time.Hour, Run: &resource.Run{}, Resource: &resource.Resource{ID: "r"}}
	k := &Keeper{Store: store, Resource: claim.Resource, Log: runlog.New(store, claim)}
	k.Tenure = lease.Keep(t.Context(), store, claim, time.Now(), slog.Default())
	t.Cleanup(k.Tenure.Release)
	require.NoError(t, k.Open(t.Context(), nil))
	return k, store
}

// errored is a workspace that has left a state on disk, or none.
type errored struct{ data []byte }

func (e *errored) ErroredState() ([]byte, error) { return e.data, nil }

func (e *errored) DiscardErroredState() error {
	e.data = nil
	return nil
}

func TestAFailedUploadIsStoredAtTheEnd(t *testing.T) {
	k, store := open(t, version(1, "old"))
	store.refusal = work.ErrUnreachable
	require.Error(t, k.Upload(t.Context(), version(2, "new")))
	store.refusal = nil
	require.NoError(t, k.Secure(&errored{}))
	require.Equal(t, version(2, "new"), store.current)
}

func TestAStateThatIsLateOrOvertakenIsKeptAside(t *testing.T) {
	for serial, refusal := range map[int]error{4: nil, 6: work.ErrLeaseLost} {
		k, store := open(t, version(5, "current"))
		store.refusal = refusal
		workspace := &errored{version(serial, "late")}
		require.NoError(t, k.Secure(workspace))
		require.Equal(t, version(5, "current"), store.current)
		require.Equal(t, [][]byte{version(serial, "late")}, store.aside)
		require.Nil(t, workspace.data)
	}
}

func TestAStateFromDiskKeepsTheVersionThatWroteIt(t *testing.T) {
	for name, test := range map[string]struct {
		state       []byte
		mark, aside string
	}{
		"newer":           {version(6, "db"), "v2", ""},
		"overtaken":       {version(4, "db"), "v1", "v2"},
		"lacks an object": {version(6, "other"), "v1", "v2"},
	} {
		k, store := open(t, version(5, "db"))
		store.mark = "v1"
		require.NoError(t, k.Open(t.Context(), []terraform.Orphan{{Label: "r", Blueprint: "v2", State: test.state}}))
		marks := []string{k.Blueprint(), store.mark, store.asideMark}
		require.Equal(t, []string{test.mark, test.mark, test.aside}, marks, name)
	}
}

func TestAnUnchangedStateIsStoredOnceForANewVersion(t *testing.T) {
	k, store := open(t, version(1, "db"))
	store.mark = "v1"
	require.NoError(t, k.Open(t.Context(), nil))
	require.NoError(t, k.Readdress("v2", nil))
	require.NoError(t, k.KeepVersion(t.Context()))
	require.Equal(t, "v2", store.mark)
	store.refusal = work.ErrUnreachable
	require.NoError(t, k.KeepVersion(t.Context()))
}

func TestADraftIsServedAndNotStored(t *testing.T) {
	k, store := open(t, version(1, "old"))
	upload := func() error { return k.Upload(t.Context(), version(2, "drafted")) }
	require.NoError(t, k.Draft(upload, func(data []byte) ([]byte, error) { return data, nil }))
	require.Equal(t, "drafted", k.Parsed().Objects[0].ID)
	require.Equal(t, "old", k.Opening().Objects[0].ID)
	require.Equal(t, version(1, "old"), store.current)
}

func TestAStateThatLacksAnObjectDoesNotHoldAll(t *testing.T) {
	one := &statefile.State{Objects: []statefile.Object{{Type: "nimbus_vm", ID: "a"}}}
	two := &statefile.State{Objects: []statefile.Object{{Type: "nimbus_disk", ID: "a"}, {Type: "nimbus_vm", ID: "a"}}}
	require.True(t, holdsAll(two, one))
	require.False(t, holdsAll(one, two))
}

// archive names each copy after its mark.
type archive struct{ cloud.Session }

func (archive) FinalCopy(_ cloud.Existing, _ bool, mark string) (map[string]any, string) {
	return map[string]any{"copy": mark}, mark
}

func TestEachDeletionOfADatabaseHasASnapshotNameOfItsOwn(t *testing.T) {
	database := cloud.Existing{Type: "aws_db_instance", Attributes: map[string]any{"id": "shop"}}
	k, _ := open(t, version(7, "shop"))
	next := func() FinalCopy { return k.FinalCopies(archive{}, []cloud.Existing{database}, false)[0] }
	first := next()
	require.Equal(t, first.Name, next().Name, "an approval must still cover the plan")

	require.NoError(t, k.Edit(t.Context(), first.Write))
	require.Equal(t, first.Name, k.Parsed().Objects[0].Attributes["copy"])
	require.NoError(t, k.Upload(t.Context(), version(9, "shop")))
	require.NotEqual(t, first.Name, next().Name)
}

func TestAStateForOlderProvidersIsStoredOnlyWithThem(t *testing.T) {
	k, store := open(t, version(1, "newer"))
	require.NoError(t, k.Withhold(func([]byte) ([]byte, error) { return version(2, "lowered"), nil }))
	// As when a plan forgets an object that has passed to another resource.
	require.NoError(t, k.Upload(t.Context(), version(3, "forgotten")))
	require.Equal(t, version(1, "newer"), store.current)
	require.Equal(t, "forgotten", k.Parsed().Objects[0].ID)

	require.NoError(t, k.StoreDraft(t.Context(), resource.Providers{}))
	require.Equal(t, version(3, "forgotten"), store.current)
	require.NoError(t, k.Upload(t.Context(), version(4, "applied")))
	require.Equal(t, version(4, "applied"), store.current)
}
