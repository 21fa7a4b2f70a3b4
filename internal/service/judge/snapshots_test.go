package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestASnapshotStaysWithTheLastOwnerAndEnvironmentOfItsResource(t *testing.T) {
	w := st.Staged(t, config.Environment{Guardrails: config.Guardrails{Approvers: []string{st.ReleaseManagers}}})
	ended := map[string]string{}
	for _, environment := range []string{"prod", "dev"} {
		request := st.VM("of-"+environment, environment, st.Sized("t3.micro"))
		request.SharedWith = []string{st.TeamB}
		ended[environment] = w.Do(st.DevA, request).ResourceID
		w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: request.Name})
	}
	live := st.VM("live", "dev", st.Sized("t3.micro"))
	live.SharedWith = []string{st.TeamB}
	ended["not yet"] = w.Do(st.DevA, live).ResourceID
	reviews := func(by resource.Caller, request resource.Request, environment string) []resource.Signoff {
		attempt := w.Claimed(by, request)
		// The label is from before a transfer.
		holder := resource.Holder{ResourceID: ended[environment], Owner: st.TeamB, Object: "final", Copy: true}
		use := resource.Use{Deed: resource.Points, CloudID: "final", Holders: []resource.Holder{holder}}
		needed, err := attempt.Control.Consent(t.Context(), attempt.Lease, []resource.Use{use})
		require.NoError(t, err)
		if needed == nil {
			return nil
		}
		return needed.Reviews
	}
	vm := func(name, environment string) resource.Request { return st.VM(name, environment, st.Sized("t3.micro")) }
	require.Empty(t, reviews(st.DevA, vm("same", "prod"), "prod"))
	require.Empty(t, reviews(st.DevA, vm("unguarded", ""), "dev"))
	require.Equal(t, "prod", reviews(st.DevA, vm("trial", "dev"), "prod")[0].Environment)
	require.Equal(t, st.TeamA, reviews(st.DevB, st.Creation("other", st.TeamB, "t3.micro"), "dev")[0].Owner)
	require.Equal(t, st.TeamA, reviews(st.DevB, st.Creation("sharer", st.TeamB, "t3.micro"), "not yet")[0].Owner)

	// Nothing tells whose this one is.
	unowned := func(by resource.Caller, name string) *resource.Approval {
		attempt := w.Claimed(by, st.Creation(name, st.TeamB, "t3.micro"))
		use := resource.Use{Deed: resource.Points, CloudID: "old", Holders: []resource.Holder{{Object: "old", Copy: true}}}
		needed, err := attempt.Control.Consent(t.Context(), attempt.Lease, []resource.Use{use})
		require.NoError(t, err)
		return needed
	}
	needed := unowned(st.DevB, "finder")
	require.Contains(t, needed.Reasons[0], "nothing tells whose")
	require.False(t, needed.Reviews[0].Consent, "or a teammate could agree")
	require.Nil(t, unowned(st.Admin, "keeper"))

	job := resource.Caller{User: "user:oidc/ci", Groups: []string{st.TeamA}, Subject: "repo:a/b", Environments: []string{"prod"}}
	require.Len(t, reviews(job, vm("confined", "prod"), "dev"), 1)
}
