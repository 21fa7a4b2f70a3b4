package record_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rigger/rigger/api/apitest"
	"github.com/rigger/rigger/api/internal/record"
	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

// bench is a Keeper on a database of its own and a model of a forge, on which owner is a member of team-a.
type bench struct {
	*record.Keeper
	t     *testing.T
	svc   *service.Service
	forge *apitest.Forge
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	return loneBench(t)
}

// loneBench is for a test that runs beside no other.
func loneBench(t *testing.T) *bench {
	svc := servicetest.New(t, func(c *config.Config) {
		c.Forge.PollInterval = time.Nanosecond
		c.ForgeUsers = map[string][]string{"owner": {"user:default/ada", "group:default/team-a"}}
	})
	forge := &apitest.Forge{Fails: func(string) bool { return false }, Repositories: map[string]*apitest.Repository{}}
	return &bench{Keeper: forge.Keeper(svc, slog.New(slog.DiscardHandler)), t: t, svc: svc, forge: forge}
}

func instance(name, instanceType string) resource.Request {
	return resource.Request{
		Action: resource.Apply, Name: name, Owner: "team-a", Region: "us-east-1",
		Inputs: map[string]any{"instance_type": instanceType},
	}
}

// submit returns the resource's id.
func (b *bench) submit(asked resource.Request) string {
	b.t.Helper()
	accepted, err := b.Submit(b.t.Context(), servicetest.Admin, request.Order{Request: asked})
	require.NoError(b.t, err)
	return accepted.Resource.ID
}

// catchUp returns the resource as it is afterwards.
func (b *bench) catchUp(id string) *resource.Resource {
	b.t.Helper()
	require.NoError(b.t, b.CatchUp(b.t.Context(), id))
	res, err := b.svc.Store.Resource(b.t.Context(), id)
	require.NoError(b.t, err)
	return res
}

// succeed does a worker's part for the run that is queued.
func (b *bench) succeed() {
	b.t.Helper()
	attempt := servicetest.Begin(b.t, servicetest.Claimed(b.t, b.svc), false)
	require.NoError(b.t, attempt.Succeed(b.t.Context(), work.Result{}))
}

// ready makes the t3.micro web, and returns its id.
func (b *bench) ready() string {
	id := b.submit(instance("web", "t3.micro"))
	b.catchUp(id)
	b.succeed()
	b.catchUp(id)
	return id
}

// merge has somebody merge a pull request for a t3.small, and lets the Keeper hear of it.
func (b *bench) merge(id, login string) *resource.Resource {
	b.t.Helper()
	b.forge.Propose("web", "resize", bytes.ReplaceAll(b.forge.Values("web"), []byte("t3.micro"), []byte("t3.small")))
	require.True(b.t, b.forge.Merge("web", login))
	require.NoError(b.t, b.Poll(b.t.Context()))
	return b.catchUp(id)
}

func (b *bench) values() string { return string(b.forge.Values("web")) }

func TestRunWorksTheQueueAndLeavesNoGoroutine(t *testing.T) {
	b := loneBench(t)
	// The model of the forge is for one caller at a time, so no poll or regrant may fall due.
	b.svc.Config.Forge.PollInterval = time.Hour
	id := b.submit(instance("web", "t3.micro"))
	earlier := goleak.IgnoreCurrent()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- b.Run(ctx) }()

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		res, err := b.svc.Store.Resource(t.Context(), id)
		require.NoError(c, err)
		require.NotEmpty(c, res.RepoURL)
	}, time.Minute, 20*time.Millisecond)
	stop()
	require.NoError(t, <-ended)
	require.EventuallyWithT(t, func(c *assert.CollectT) { require.NoError(c, goleak.Find(earlier)) }, time.Minute, time.Second)
}

func TestARepositoryIsMadeOnceWhicheverCallFails(t *testing.T) {
	b := newBench(t)
	for failing, struck := 1, true; struck; failing++ {
		calls := 0
		b.forge.Fails = func(string) bool {
			calls++
			return calls == failing
		}
		name := fmt.Sprint("web-", failing)
		id := b.submit(instance(name, "t3.micro"))
		b.catchUp(id)
		struck = calls >= failing

		require.Equal(t, "https://forge.example/"+name, b.catchUp(id).RepoURL)
		require.Len(t, b.forge.Repositories, failing)
		require.Contains(t, string(b.forge.Values(name)), "t3.micro")
		require.Equal(t, map[string]bool{repo.Team + "team-a": true}, b.forge.Repositories[name].Grantees)
	}
	require.Greater(t, len(b.forge.Repositories), 5, "each call and each reply failed once")
}

func TestSomeoneElsesRepositoryFailsTheCreateAndIsLeftAlone(t *testing.T) {
	b := newBench(t)
	_, err := b.forge.Ensure(t.Context(), resource.Repo{Owner: "infra", Name: "web"}, "", "a stranger's", nil)
	require.NoError(t, err)

	res := b.catchUp(b.submit(instance("web", "t3.micro")))
	require.Equal(t, resource.CodeRepositoryTaken, res.Error.Code)
	require.Empty(t, res.RepoURL)
	require.Empty(t, b.values())
}

func TestInputsAreCommittedOnlyOnceTheyAreApplied(t *testing.T) {
	b := newBench(t)
	id := b.ready()
	b.submit(instance("web", "t3.small"))
	b.catchUp(id)
	require.Contains(t, b.values(), "t3.micro")

	b.succeed()
	require.Empty(t, b.catchUp(id).RepoDiffers)
	require.Contains(t, b.values(), "t3.small")
}

func TestADestroyArchivesTheRepositoryAndItsSuccessorOpensIt(t *testing.T) {
	b := newBench(t)
	first := b.ready()
	b.submit(resource.Request{Action: resource.Destroy, Name: "web"})
	b.succeed()
	b.catchUp(first)
	require.True(t, b.forge.Repositories["web"].Archived)

	second := b.submit(instance("web", "t3.small"))
	b.catchUp(second)
	b.catchUp(first)
	require.False(t, b.forge.Repositories["web"].Archived)
	require.Equal(t, second, b.forge.Repositories["web"].ResourceID)
	require.Contains(t, b.values(), "t3.small")
}

func TestAnOwnersMergeIsAppliedOnce(t *testing.T) {
	b := newBench(t)
	id := b.ready()
	merged := b.merge(id, "owner")
	require.Empty(t, merged.RepoDiffers)
	run, err := b.svc.Store.Run(t.Context(), merged.ActiveRunID)
	require.NoError(t, err)
	require.Equal(t, resource.Apply, run.Action)
	require.Equal(t, "user:default/ada", run.Requester)

	b.succeed()
	applied := b.catchUp(id)
	require.Equal(t, "t3.small", applied.Inputs["instance_type"])
	require.Empty(t, applied.ActiveRunID)
}

func TestAStrangersMergeRunsNothingAndIsUndoneByARestore(t *testing.T) {
	b := newBench(t)
	id := b.ready()
	merged := b.merge(id, "stranger")
	require.Empty(t, merged.ActiveRunID)
	require.Equal(t, []string{repo.ValuesFile}, merged.RepoDiffers)

	err := b.Restore(t.Context(), resource.Caller{User: "user:default/bob"}, merged)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	require.NoError(t, b.Restore(t.Context(), servicetest.Admin, merged))
	require.Empty(t, b.catchUp(id).RepoDiffers)
	require.Contains(t, b.values(), "t3.micro")
}

func TestARepositoryThatWasArchivedByHandIsShownAndOpenedAgain(t *testing.T) {
	b := newBench(t)
	id := b.ready()
	b.forge.Repositories["web"].Archived = true
	require.NoError(t, b.Poll(t.Context()))
	found := b.catchUp(id)
	require.Equal(t, resource.RepoArchived, found.RepoState)

	b.forge.Fails = func(string) bool { return true }
	require.Equal(t, resource.CodeUnavailable, resource.CodeOf(b.Restore(t.Context(), servicetest.Admin, found)))
	b.forge.Fails = func(string) bool { return false }
	require.NoError(t, b.Restore(t.Context(), servicetest.Admin, found))
	require.Empty(t, b.catchUp(id).RepoState)
	require.False(t, b.forge.Repositories["web"].Archived)
}
