package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
)

func against(revision int, request resource.Request) resource.Request {
	request.IfRevision = &revision
	return request
}

// outdated expects the same refusal of a request and of its forecast.
func (w *world) outdated(req resource.Request, field, text string) {
	w.t.Helper()
	w.refuses(devA, req, resource.CodeStale, text)
	nothing := func(*resource.Resource) *resource.Error { return nil }
	forecast, err := w.Forecasts.Of(w.t.Context(), devA, request.Order{Request: req}, nothing)
	require.NoError(w.t, err)
	require.Equal(w.t, []string{field}, fieldsOf(forecast.Problems))
	require.Equal(w.t, resource.CodeStale, forecast.Problems[0].Code)
}

func (w *world) discards(request resource.Request) {
	w.t.Helper()
	request.Preview = true
	_, err := w.Approvals.Cancel(w.t.Context(), devA, w.once(request, resource.RunWaiting).ID, "")
	require.NoError(w.t, err)
}

func TestARequestIsRefusedIfTheInputsChangedSinceItWasWritten(t *testing.T) {
	w := staged(t, config.Environment{})
	w.outdated(against(1, vm("web", "dev", sized("t3.micro"))), "if_revision", "no longer exists")
	w.once(against(0, vm("web", "dev", sized("t3.micro"))), resource.RunSucceeded)
	w.outdated(against(0, vm("web", "", nil)), "if_revision", "exists already")
	w.outdated(against(9, vm("web", "", nil)), "if_revision", "no revision 9")

	w.discards(against(1, vm("web", "", sized("t3.large"))))
	w.once(resource.Request{Action: resource.Apply, Name: "web", Tags: []string{"shop"}}, resource.RunSucceeded)
	retag := resource.Request{Action: resource.Apply, Name: "web", Tags: []string{"sales"}}
	w.outdated(against(1, retag), "if_revision", "its tags")
	w.once(against(1, vm("web", "", sized("t3.small"))), resource.RunSucceeded)

	w.outdated(against(1, vm("web", "", sized("t3.nano"))), "if_revision", "instance_type")
	w.refuses(devB, against(1, vm("web", "", nil)), resource.CodeForbidden, "")
	w.once(vm("web", "", sized("t3.nano")), resource.RunSucceeded)
}

func TestAPromotionIsRefusedIfEitherSideChangedSinceItWasWritten(t *testing.T) {
	w := staged(t, config.Environment{})
	w.once(vm("web", "dev", sized("t3.micro")), resource.RunSucceeded)
	request := against(0, promotion("live", "web", nil))
	request.IfFromRevision = new(1)
	w.once(resource.Request{Action: resource.Apply, Name: "web", Description: new("Shop")}, resource.RunSucceeded)
	w.discards(request)
	w.once(request, resource.RunSucceeded)

	request = against(w.named("live").Revision, request)
	w.once(vm("web", "", sized("t3.small")), resource.RunSucceeded)
	w.outdated(request, "if_from_revision", "web has changed since its values were loaded: instance_type.")
	request.IfFromRevision = new(w.named("web").Revision)
	w.once(vm("live", "", sized("t3.large")), resource.RunSucceeded)
	w.outdated(request, "if_revision", "live has changed")

	request.Action, request.From = resource.Apply, ""
	w.refuses(devA, request, resource.CodeInvalid, "goes with the action promote")
}

func TestAPreviewThatWasGivenUpLeavesNothingInTheNextRequest(t *testing.T) {
	w := staged(t, config.Environment{})
	w.once(vm("web", "dev", sized("t3.micro")), resource.RunSucceeded)
	first := against(0, promotion("live", "web", sized("t3.large")))
	first.Preview = true
	w.once(first, resource.RunWaiting)

	second := against(0, promotion("live", "web", nil))
	w.refuses(member("other", teamA), second, resource.CodeStale, "exists already")
	w.once(second, resource.RunSucceeded)
	require.Equal(t, "t3.micro", w.named("live").Inputs["instance_type"])
	require.Empty(t, w.named("live").Overrides)
}
