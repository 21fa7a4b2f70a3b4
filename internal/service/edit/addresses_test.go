package edit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/seal"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

const east, west, kept = `terraform_data.a["east"]`, `terraform_data.a["west"]`, `terraform_data.a["kept"]`

// halfUpgraded leaves the resource shard on its first version. State 1 has an object at east, and state 2, from an
// upgrade that then failed, has it at west. Unless they are marked, neither says which version wrote it.
func halfUpgraded(t *testing.T, marked bool, source string) *st.World {
	w := st.WithSecrets(t, `resource "terraform_data" "a" { for_each = toset(["east", "kept"]) }`)
	write := func(request resource.Request, key, source string) *st.Attempt {
		a := st.Begin(t, w.Claimed(st.DevA, request), false)
		data := fmt.Appendf(nil, `{"version": 4, "serial": 1, "lineage": "one", "resources": [
			{"mode": "managed", "type": "terraform_data", "name": "a", "instances": [
				{"index_key": %q, "attributes": {"id": "1"}}, {"index_key": "kept", "attributes": {"id": "2"}}]}]}`, key)
		sealed, err := w.Secrets.Vault.Seal(t.Context(), data, seal.StateContext(a.Resource.ID))
		require.NoError(t, err)
		state := &store.State{StateVersion: resource.StateVersion{Source: source}, Sealed: sealed, CloudIDs: []string{}}
		if marked {
			state.Blueprint = a.Wanted.BlueprintDigest
		}
		if source == store.StateUploaded {
			require.NoError(t, a.SaveState(t.Context(), state))
		} else {
			// It is stored for an attempt that has since died, by a run that has the first version.
			state.RunID = w.CurrentState(a.Resource.ID).RunID
			st.AddState(t, w.Service, a.Resource.ID, state)
		}
		return a
	}
	first := write(st.Hook("shard", nil), "east", store.StateUploaded)
	require.NoError(t, first.Succeed(t.Context(), work.Result{Seen: &resource.Observation{}}))
	w.PublishHook(`resource "terraform_data" "a" { for_each = toset(["west", "kept"]) }` +
		fmt.Sprintf("\nmoved {\nfrom = %s\nto = %s\n}", east, west))
	upgrade := write(resource.Request{Name: "shard", Upgrade: true}, "west", source)
	require.NoError(t, upgrade.Abort(t.Context(), resource.Errorf("aws_error", "AWS said no.")))
	return w
}

// requireHeld checks that the listing and the next run agree on where the objects are.
func requireHeld(w *st.World, addresses ...string) {
	t := w.T
	objects, err := w.Edits.Objects(t.Context(), st.DevA, "shard")
	require.NoError(t, err)
	var listed []string
	for _, object := range objects {
		listed = append(listed, object.Address)
	}
	require.Equal(t, addresses, listed)

	a := w.Claimed(st.DevA, resource.Request{Name: "shard"})
	state, err := a.Control.State(t.Context(), a.Lease)
	require.NoError(t, err)
	crossing := work.Crossing{From: state.Blueprint, To: a.Wanted.BlueprintDigest}
	crossing.Addresses, err = statefile.Addresses(state.Data)
	require.NoError(t, err)
	answer, err := a.Control.Readdress(t.Context(), a.Lease, crossing)
	require.NoError(t, err)
	data, err := statefile.Readdressed(state.Data, answer.Changes)
	require.NoError(t, err)
	served, err := statefile.Addresses(data)
	require.NoError(t, err)
	require.Equal(t, addresses, served)
	require.NoError(t, a.Abort(t.Context(), nil))
}

func TestAfterAFailedUpgradeAnObjectIsForgottenByTheAddressThatIsListed(t *testing.T) {
	w := halfUpgraded(t, true, store.StateUploaded)
	requireHeld(w, east, kept)
	_, _, err := w.Edits.Forget(t.Context(), st.DevA, "shard", west)
	require.Equal(t, resource.CodeNotFound, resource.CodeOf(err))
	forgotten, _, err := w.Edits.Forget(t.Context(), st.DevA, "shard", east)
	require.NoError(t, err)
	require.Equal(t, []string{east}, forgotten)
	requireHeld(w, kept)
}

func TestAStateIsRestoredAcrossAMove(t *testing.T) {
	w := halfUpgraded(t, true, store.StateUploaded)
	for _, version := range []int{1, 2} {
		_, err := w.Edits.RestoreState(t.Context(), st.Admin, "shard", version)
		require.NoError(t, err)
		require.Empty(t, w.Get("shard").Watch.Forgotten)
		requireHeld(w, east, kept)
	}
}

func TestTheVersionOfAStateWithoutAMarkIsWorkedOut(t *testing.T) {
	for _, source := range []string{store.StateUploaded, store.StateRescued} {
		t.Run(source, func(t *testing.T) {
			w := halfUpgraded(t, false, source)
			requireHeld(w, east, kept)
			id := w.Get("shard").ID
			for _, version := range []int{1, 2} {
				state, err := w.Store.State(t.Context(), id, version)
				require.NoError(t, err)
				mark := state.Blueprint
				state.Source, state.RunID, state.Blueprint = store.StateRestored, "", ""
				st.AddState(t, w.Service, id, state)
				require.Equal(t, mark, w.CurrentState(id).Blueprint)
				requireHeld(w, east, kept)
			}
		})
	}
}
