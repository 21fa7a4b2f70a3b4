package rulebook_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud/aws/awsprice"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/rulebook"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const (
	base = `database: {url: unused}
forge: {organization: infra, token: a-secret}
accounts: {main: {id: "123456789012", role: rigger}}
`
	freeze = "rules: [{name: freeze, when: 'true', effect: deny, message: Nothing changes today.}]\n"
	limit  = "defaults: {max_resources: 3, regions: []}\n"
)

// api is one API process, with a file of its own.
type api struct {
	*service.Service
	*rulebook.Follower
	t *testing.T
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, db *store.Store, text string) api {
	path := filepath.Join(t.TempDir(), "rigger.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	svc := must(service.New(must(config.Load(path)), db, nil, awsprice.Meters))
	return api{svc, must(svc.Rulebook.Follow(t.Context(), slog.New(slog.DiscardHandler))), t}
}

func (a api) write(text string, passes int) {
	require.NoError(a.t, os.WriteFile(a.Config.File(), []byte(text), 0o600))
	for range passes {
		require.NoError(a.t, a.Pass(a.t.Context()))
	}
}

func (a api) current() *resource.GuardrailsVersion { return must(a.Current(a.t.Context())) }

func TestAFreezeBindsARunThatWasAlreadyJudgedInAProcessWithAnotherFile(t *testing.T) {
	t.Parallel()
	worker, ctx := st.New(t), t.Context()
	a := start(t, worker.Store, base)
	run := st.Queue(t, worker, "web", st.TeamA)
	attempt := st.Claimed(t, worker)
	require.Nil(t, must(attempt.Judge(ctx, &resource.Plan{Add: 1})))
	require.Equal(t, 1, must(worker.Store.Run(ctx, run.ID)).GuardrailsVersion)

	a.write(base+freeze, 2)
	require.ErrorContains(t, attempt.BeginApply(ctx, true), "Nothing changes today")
	require.Equal(t, 2, must(worker.Store.Run(ctx, run.ID)).GuardrailsVersion, "the run says which version refused it")
	require.Equal(t, freeze, a.current().Text)
	entries := must(worker.Store.AuditEntries(ctx, store.AuditFilter{Action: "guardrails"}, store.Paging{Limit: 9})).Items
	require.Len(t, entries, 2)
	require.Contains(t, entries[0].Detail, "added rules.freeze")
}

func TestABadFileChangesNothing(t *testing.T) {
	t.Parallel()
	a := start(t, st.New(t).Store, base+freeze)
	newAccount := strings.Replace(base, "accounts: {", `accounts: {lab: {id: "210987654321"}, `, 1)
	for problem, text := range map[string]string{
		"holds no settings": "",
		"line 4":            base + "rules: [{name: freeze, when: 'tru', effect: deny, message: No.}]",
		"rulez":             base + "rulez: []",
		"forge.token":       strings.Replace(base, ", token: a-secret", "", 1),
		"Restart the API":   newAccount + "defaults: {account: lab}",
	} {
		a.write(text, 2)
		require.Equal(t, 1, a.current().Version, problem)
		require.Contains(t, a.current().Problems[0], problem)
		require.Len(t, a.Policy.Config().Rules, 1)
	}
	require.NoError(t, os.Remove(a.Config.File()))
	for range 2 {
		require.NoError(t, a.Pass(t.Context()))
	}
	require.Contains(t, a.current().Problems[0], "no such file")

	a.write("\uFEFF# Mended.\r\n"+strings.ReplaceAll(freeze+base, "\n", "\r\n"), 2)
	require.Equal(t, 1, a.current().Version, "its layout is no change")
	require.Empty(t, a.current().Problems)
}

func TestHalfAFileLiftsNoRule(t *testing.T) {
	t.Parallel()
	a := start(t, st.New(t).Store, base+freeze)
	a.write(base, 1)
	a.write(base+freeze+limit, 2)
	require.Equal(t, 2, a.current().Version)
	require.Equal(t, []string{"added defaults"}, a.current().Changes)
	require.NotNil(t, a.Policy.Config().Defaults.Regions, "an empty list stays one")
}

func TestAProcessWhoseFileLagsUndoesNothing(t *testing.T) {
	t.Parallel()
	db := st.New(t).Store
	early, late := start(t, db, base), start(t, db, base)
	early.write(base+limit, 2)
	early.write(base+limit+freeze, 2)
	for _, text := range []string{base, base + limit, base + limit + freeze} {
		late.write(text, 2)
		require.Equal(t, 3, late.current().Version)
	}
	late.write(base+limit, 2)
	require.Equal(t, []string{"removed rules.freeze"}, late.current().Changes, "going back is a change")
	require.Equal(t, 5, start(t, db, base).current().Version, "and so is a start with an earlier file")
}
