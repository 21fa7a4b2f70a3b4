package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

const keepers = "group:default/keepers"

var (
	keeper      = st.Member("keeper", keepers)
	keeperInA   = resource.Caller{User: "user:default/both", Groups: []string{keepers, st.TeamA}}
	keptInProd  = config.Environment{Guardrails: config.Guardrails{SecretReaders: []string{keepers}}}
	keptByTeamA = func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Approvers: []string{st.LeadsA}, SecretReaders: []string{keepers}}
	}
)

func small(name, environment string) resource.Request {
	return st.VM(name, environment, st.Sized("t3.micro"))
}

// consented requires that only a reader can let a request go on.
func consented(w *st.World, by resource.Caller, request resource.Request, reason string) {
	w.T.Helper()
	run := w.Hold(by, request)
	require.Contains(w.T, resource.JSONText(run.Approval.Reasons), reason)
	for _, other := range []resource.Caller{st.Member("teammate", st.TeamA), st.LeadA} {
		require.ErrorContains(w.T, w.Approve(other, run), "Only a reader of the secrets of "+st.TeamA)
	}
	require.NoError(w.T, w.Approve(keeper, run))
	w.Ends(st.Completes, resource.RunSucceeded)
}

func TestOnlyReadersGetSecretsAndAReleasedState(t *testing.T) {
	w := st.Staged(t, keptInProd)
	w.KeepStates()
	w.Do(st.DevA, small("live", "prod"))
	w.Do(st.DevA, small("trial", "dev"))
	reads := func(by resource.Caller, name string) bool {
		_, err := w.Edits.SensitiveOutputs(t.Context(), by, name)
		if err != nil {
			require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
		}
		return err == nil
	}
	require.True(t, reads(st.DevA, "trial"))
	require.False(t, reads(keeper, "trial"))
	require.False(t, reads(st.DevA, "live"))
	require.False(t, reads(st.LeadA, "live"))
	require.True(t, reads(keeper, "live"))
	require.True(t, reads(st.Admin, "live"))
	confined := keeper
	confined.Environments = []string{"dev"}
	require.False(t, reads(confined, "live"))

	consented(w, st.DevA, resource.Request{Action: resource.Release, Name: "live"}, "Once it is released")
	_, err := w.Edits.PullState(t.Context(), st.DevA, "live", 0)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	_, err = w.Edits.PullState(t.Context(), keeper, "live", 0)
	require.NoError(t, err)

	w.Govern(func(c *config.Config) { c.Defaults.SecretReaders = []string{st.TeamA} })
	require.False(t, reads(keeper, "live"), "a reader is in both lists")
	require.True(t, reads(keeperInA, "live"))
}

func TestANewPathInVaultNeedsAReader(t *testing.T) {
	w := st.Staged(t, keptInProd)
	delivered := func(request resource.Request, path string) resource.Request {
		request.Deliver = &resource.Deliver{VaultPath: path}
		return request
	}
	consented(w, st.DevA, delivered(small("live", "prod"), "prod/live"), "team-a/prod/live in Vault")
	w.Do(st.DevA, st.Typed("live", "t3.small"))
	consented(w, st.DevA, delivered(resource.Request{Name: "live"}, "mine"), "team-a/mine in Vault")
	w.Do(keeperInA, delivered(resource.Request{Name: "live"}, "prod/live"))
	w.Do(st.DevA, delivered(resource.Request{Name: "live"}, ""))
	w.Do(st.DevA, delivered(small("trial", "dev"), "mine"))
}

func TestATransferToOtherReadersNeedsAReader(t *testing.T) {
	w := st.Staged(t, config.Environment{}, keptByTeamA)
	inBoth := resource.Caller{User: "user:default/mover", Groups: []string{st.TeamA, st.TeamB}}
	w.Do(st.DevA, small("live", "dev"))
	consented(w, inBoth, resource.Request{Name: "live", Owner: st.TeamB}, "others could read its secrets")
	w.Do(inBoth, resource.Request{Name: "live", Owner: st.TeamA})
}

func TestAVersionThatShowsMoreNeedsAReader(t *testing.T) {
	const hidden = `output "password" {
	  value     = "x"
	  sensitive = true
	}
	`
	w := st.WithSecrets(t, hidden)
	w.Govern(keptByTeamA)
	w.Do(st.DevA, st.Hook("hook", nil))
	w.PublishHook(hidden + `variable "note" { default = "" }`)
	w.Do(st.DevA, resource.Request{Name: "hook", Upgrade: true})
	w.PublishHook(hidden + `output "url" { value = "x" }`)
	consented(w, st.DevA, resource.Request{Name: "hook", Upgrade: true}, "show url in the clear")
}

func TestARestoreOrAReadElsewhereNeedsAReader(t *testing.T) {
	w := st.Staged(t, keptInProd)
	id := w.Do(st.DevA, small("live", "prod")).ResourceID
	waits := func(by resource.Caller, request resource.Request, deed resource.Deed, snapshot bool) bool {
		attempt := w.Claimed(by, request)
		use := resource.Use{Deed: deed, CloudID: "x", Holders: []resource.Holder{{ResourceID: id, Object: "x", Copy: snapshot}}}
		needed, err := attempt.Control.Consent(t.Context(), attempt.Lease, []resource.Use{use})
		require.NoError(t, err)
		return needed != nil && needed.Reviews[0].Secrets
	}
	require.True(t, waits(st.DevA, small("restored", "dev"), resource.Points, true))
	require.True(t, waits(st.DevA, small("reading", ""), resource.Reads, false))
	require.False(t, waits(st.DevA, small("pointing", "dev"), resource.Points, false))
	require.False(t, waits(st.DevA, small("beside", "prod"), resource.Points, true))
	require.False(t, waits(keeperInA, small("readers", "dev"), resource.Points, true))
}
