package batch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestABatchThatCannotWorkIsRefusedWholeOnArrival(t *testing.T) {
	w := staged(t, func(c *config.Config) { c.Owners[st.TeamA] = config.Guardrails{MaxResources: 3} })
	mistyped := machine("b", "dev", "t3.nano")
	mistyped.Order.References = map[string]string{"security_group_ids": "a.security_grup_id"}
	a := machine("a", "dev", "t3.nano")
	for want, proposal := range map[string]batch.Proposal{
		"a → b → a":                      file(machine("a", "dev", "t3.nano", "b"), machine("b", "dev", "t3.nano", "a")),
		"names it twice":                 file(a, machine(" A ", "dev", "t3.nano")),
		`b: a has no output "security_g`: file(a, mistyped),
		`b: There is no resource "z"`:    file(a, machine("b", "dev", "t3.nano", "z")),
		"limit on resources":             file(append(chain("dev").Entries, machine("d", "dev", "t3.nano"))...),
	} {
		_, err := w.try(st.DevA, proposal)
		require.ErrorContains(t, err, want)
		w.requireFree("a", "b", "c", "d")
	}
	_, err := w.try(st.MemberOfB, chain("dev"))
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
}

func TestNamesAreHeldFromArrivalUntilTheBatchEnds(t *testing.T) {
	w := staged(t)
	id := w.open(chain("prod"))
	w.reaches(id, resource.BatchWaiting, nil)
	w.Refuses(st.Admin, st.VM("c", "dev", st.Sized("t3.nano")), resource.CodeRunActive, id)

	_, err := w.Batches.Reject(t.Context(), st.LeadA, id, resource.Decision{Comment: "Not yet."})
	require.NoError(t, err)
	require.Empty(t, w.reaches(id, resource.BatchCancelled, nil))
	require.Equal(t, resource.CodeRejected, w.Batch(id).Error.Code)
	w.requireFree("a", "b", "c")
	w.made(chain("dev"))
}

func TestADryRunLeavesNoTrace(t *testing.T) {
	w := staged(t)
	w.made(chain("dev"))
	w.made(teardown("a", "b", "c"))
	destroyed, proposal := w.Get("a"), chain("dev")
	proposal.DryRun = true
	id := w.open(proposal)

	require.Empty(t, w.reaches(id, resource.BatchSucceeded, nil))
	require.Equal(t, 1, w.Batch(id).Item("a").Plan.Add)
	require.Equal(t, destroyed.ID, w.Get("a").ID, "the name still finds what did exist")
	require.Empty(t, w.Cloud)
}

func TestAKeyReturnsTheBatchThatItCameWith(t *testing.T) {
	w := staged(t)
	submit := func(asked string) (*resource.Batch, error) {
		return w.Batches.Submit(t.Context(), st.DevA, "k", asked, func(*store.Tx) (batch.Proposal, error) {
			return chain("dev"), nil
		})
	}
	first, err := submit("one")
	require.NoError(t, err)
	again, err := submit("one")
	require.NoError(t, err)
	require.Equal(t, first.ID, again.ID)
	_, err = submit("another")
	require.Equal(t, request.CodeKeyReused, resource.CodeOf(err))
}

func TestASecretWaitsForItsTurnSealed(t *testing.T) {
	w := world{st.WithSecrets(t, "variable \"token\" {\n  sensitive = true\n}\n")}
	hook := func(name string) batch.Entry {
		return batch.Entry{Order: request.Order{Request: st.Hook(name, st.Token("hunter2-hunter2"))}}
	}
	id := w.open(file(hook("one"), hook("two")))
	stored, err := w.Store.BatchOrder(t.Context(), id, 1)
	require.NoError(t, err)
	require.NotContains(t, string(stored.Data)+resource.JSONText(w.Batch(id)), "hunter2")

	w.reaches(id, resource.BatchSucceeded, nil)
	res := w.Get("two")
	inputs, err := w.Secrets.Inputs(t.Context(), res.ID, res.Spec)
	require.NoError(t, err)
	require.Equal(t, "hunter2-hunter2", inputs["token"])
	stored, err = w.Store.BatchOrder(t.Context(), id, 1)
	require.NoError(t, err)
	require.Nil(t, stored.Data)
}
