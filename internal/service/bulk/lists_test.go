package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func declared(name, instanceType, source string) request.Order {
	order := request.Order{Request: st.VM(name, "dev", st.Sized(instanceType)), Declared: &resource.Declaration{}}
	if source != "" {
		order.References = st.Following(name, source).References
	}
	return order
}

// file declares web before lb, to which it refers.
func file(instanceType string) bulk.Request {
	return bulk.Request{Declared: []request.Order{declared("Web", "t3.nano", "lb"), declared("lb", instanceType, "")}}
}

func TestAFileIsAppliedSourcesFirstAndDestroyedUsersFirst(t *testing.T) {
	w := newWorld(t)
	b, applied := w.settle(w.start(file("t3.nano")), "")
	require.Equal(t, []any{resource.BatchSucceeded, []string{"lb", "web"}}, []any{b.Status, applied})
	require.Equal(t, []string{st.GroupOf(w.Get("lb").ID)}, w.Cloud[w.Get("web").ID].Groups)
	own, err := w.Store.Runs(t.Context(), store.RunFilter{NoItems: true}, store.Paging{Limit: 10})
	require.NoError(t, err)
	require.Empty(t, own.Items)

	b, applied = w.settle(w.start(file("t3.nano")), "")
	require.Equal(t, map[string]int{"unchanged": 2}, b.Counts)
	require.Empty(t, applied)

	destroy := bulk.Request{Destroy: []string{"LB ", "web", "never-made"}}
	b, applied = w.settle(w.start(destroy), "")
	require.Equal(t, []any{resource.BatchSucceeded, []string{"web", "lb"}}, []any{b.Status, applied})
	require.Empty(t, w.Cloud)

	b, _ = w.settle(w.start(destroy), "")
	require.Equal(t, []any{resource.BatchSucceeded, map[string]int{"skipped": 3}}, []any{b.Status, b.Counts})
}

func TestTheSameFileGoesOnAfterAFailure(t *testing.T) {
	w := newWorld(t)
	b, applied := w.settle(w.start(file("t3.nano")), "lb")
	require.Equal(t, []any{resource.BatchFailed, []string{"lb"}}, []any{b.Status, applied})

	b, applied = w.settle(w.start(file("t3.nano")), "")
	require.Equal(t, []any{resource.BatchSucceeded, []string{"lb", "web"}}, []any{b.Status, applied})
}

func TestAFaultAnywhereInAFileRefusesAllOfIt(t *testing.T) {
	w := newWorld(t)
	mistyped := declared("bad", "t3.nano", "")
	mistyped.Inputs["dsik"] = 1
	for want, orders := range map[string][]request.Order{
		"bad: ":   {declared("good", "t3.nano", ""), mistyped},
		"circle":  {declared("one", "t3.nano", "two"), declared("two", "t3.nano", "one")},
		"nowhere": {declared("good", "t3.nano", ""), declared("lost", "t3.nano", "nowhere")},
		"twice":   {declared("same", "t3.nano", ""), declared("SAME", "t3.micro", "")},
	} {
		_, err := w.submit(st.DevA, bulk.Request{Declared: orders})
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, w.forecast(st.DevA, bulk.Request{Declared: orders}).Problem, want)
	}
	taken := func(*resource.Resource) *resource.Error {
		return resource.Errorf(resource.CodeRepositoryTaken, "The repository exists.")
	}
	_, err := w.Bulk.Submit(t.Context(), st.DevA, "", file("t3.nano"), taken)
	require.ErrorContains(t, err, "web: The repository exists.")
	require.Empty(t, w.resources())
}

func TestAFilesForecastComparesEachResourceAndStoresNothing(t *testing.T) {
	w := newWorld(t)
	forecast := w.forecast(st.DevA, file("t3.nano"))
	require.Nil(t, forecast.Problem)
	require.Equal(t, []string{"It can be compared once lb is applied."}, forecast.Resources[1].Summary)
	require.Empty(t, w.resources())

	w.settle(w.start(file("t3.nano")), "")
	forecast = w.forecast(st.DevA, file("t3.micro"))
	require.Equal(t, "inputs.instance_type", forecast.Resources[0].Changes[0].Field)
	require.Equal(t, resource.EffectNone, forecast.Resources[1].Effect)

	w.settle(w.start(file("t3.micro")), "lb")
	require.Equal(t, "Rigger will apply the EC2 instance lb in us-east-1 (dev) again.",
		w.forecast(st.DevA, file("t3.nano")).Resources[0].Summary[0])
}

func TestAFileWaitsItsTurnBehindAnEarlierOne(t *testing.T) {
	w := newWorld(t)
	first := w.start(file("t3.nano"))
	require.Equal(t, first.ID, w.refusal(file("t3.micro"), resource.CodeConflict).BatchID)
	require.Equal(t, first.ID, w.refusal(bulk.Request{Destroy: []string{"web"}}, resource.CodeConflict).BatchID)
}

func TestNothingOfAFileIsDestroyedUnlessAllOfItCanBe(t *testing.T) {
	w := newWorld(t)
	w.settle(w.start(file("t3.nano")), "")
	w.refuses(bulk.Request{Destroy: []string{"lb"}}, resource.CodeInUse)
	_, err := w.submit(st.DevB, bulk.Request{Destroy: []string{"lb", "web"}})
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))

	w.Edit("lb", func(res *resource.Resource) { res.Protected = true })
	w.refuses(bulk.Request{Destroy: []string{"lb", "web"}}, resource.CodeProtected)
	require.Empty(t, w.Get("web").ActiveRunID)
}

func adoption(name, cloudID string) resource.Request {
	return resource.Request{Action: resource.Adopt, Name: name, CloudID: cloudID, Owner: st.TeamA, Region: "us-east-1"}
}

func TestAnAdoptionThatIsRefusedFailsAlone(t *testing.T) {
	w := newWorld(t)
	w.Do(st.DevA, st.VM("taken", "dev", st.Sized("t3.nano")))
	asked := bulk.Request{Adopt: []resource.Request{
		adoption("taken", "i-0123456789abcdef0"), adoption("free", "i-0123456789abcdef1"),
	}}
	w.refuses(asked, resource.CodeForbidden)

	b, err := w.submit(st.Admin, asked)
	require.NoError(t, err)
	require.NoError(t, w.Batches.Advance(t.Context(), b.ID))
	b, err = w.Batches.Get(t.Context(), st.Admin, b.ID)
	require.NoError(t, err)
	require.Equal(t, map[string]resource.ItemStatus{"taken": resource.ItemFailed, "free": resource.ItemRunning}, statuses(b))
	require.Equal(t, "i-0123456789abcdef0", b.Item("taken").CloudID)

	_, err = w.submit(st.Admin, bulk.Request{Adopt: []resource.Request{adoption("other", "i-0123456789abcdef1")}})
	require.ErrorContains(t, err, "is in the way")
}

func TestAFileCannotGiveAResourceTheNameOfAMember(t *testing.T) {
	w := newWorld(t)
	st.PublishStack(t, w.Service, `name: pair
inputs: {more: {default: false}, groups: {type: list(string), default: []}}
members:
  a: {blueprint: aws-ec2, inputs: {instance_type: t3.nano, security_group_ids: "${inputs.groups}"}}
  b: {blueprint: aws-ec2, inputs: {instance_type: t3.nano}, when: "${inputs.more}"}`)
	pair := func(more bool) request.Order {
		order := declared("d1", "", "")
		order.Blueprint, order.Inputs = "pair", map[string]any{"more": more}
		return order
	}
	refusesBothWays := func(stack request.Order, name string, others ...request.Order) {
		t.Helper()
		lone := declared(name, "t3.nano", "")
		for _, orders := range [][]request.Order{{stack, lone}, {lone, stack}} {
			asked := bulk.Request{Declared: append(orders, others...)}
			require.ErrorContains(t, w.forecast(st.DevA, asked).Problem, name)
			w.refuses(asked, resource.CodeConflict)
		}
	}
	refusesBothWays(pair(false), "d1-a")
	following := pair(false)
	following.References = map[string]string{"groups": "lb.security_group_id"}
	refusesBothWays(following, "d1-a", declared("lb", "t3.nano", ""))
	require.Empty(t, w.resources())

	w.settle(w.start(bulk.Request{Declared: []request.Order{pair(false)}}), "")
	refusesBothWays(pair(true), "d1-b")
	w.start(bulk.Request{Declared: []request.Order{pair(false), declared("d1-b", "t3.nano", "")}})
}

func TestAnotherTeamIsToldThatAFilesResourcesAreNotItsOwn(t *testing.T) {
	w := newWorld(t)
	w.start(file("t3.nano"))
	for _, asked := range []bulk.Request{file("t3.micro"), {Destroy: []string{"lb"}}} {
		_, err := w.submit(st.DevB, asked)
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(err), err)
	}
}

func TestAFileThatDestroysAMemberIsToldThatItIsOne(t *testing.T) {
	w := newWorld(t)
	st.PublishStack(t, w.Service, `name: pair
members:
  a: {blueprint: aws-ec2, inputs: {instance_type: t3.nano}}
  b: {blueprint: aws-ec2, inputs: {instance_type: t3.nano}, references: {security_group_ids: a.security_group_id}}`)
	pair := declared("m3", "", "")
	pair.Blueprint, pair.Inputs = "pair", nil
	w.settle(w.start(bulk.Request{Declared: []request.Order{pair}}), "")
	w.refuses(bulk.Request{Destroy: []string{"m3-a"}}, resource.CodeMember)

	user := declared("web", "t3.nano", "")
	user.References = map[string]string{"security_group_ids": "m3.password"}
	require.NotContains(t, w.refusal(bulk.Request{Declared: []request.Order{user}}, resource.CodeInvalid).Hint, "Did you")
}
