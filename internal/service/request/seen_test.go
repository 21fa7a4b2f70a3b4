package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func against(revision int, request resource.Request) resource.Request {
	request.IfRevision = &revision
	return request
}

// outdated expects the same refusal of a request and of its forecast.
func outdated(w *st.World, req resource.Request, field, text string) {
	w.T.Helper()
	w.Refuses(st.DevA, req, resource.CodeStale, text)
	nothing := func(*resource.Resource) *resource.Error { return nil }
	forecast, err := w.Forecasts.Of(w.T.Context(), st.DevA, request.Order{Request: req}, nothing)
	require.NoError(w.T, err)
	require.Equal(w.T, []string{field}, st.FieldsOf(forecast.Problems))
	require.Equal(w.T, resource.CodeStale, forecast.Problems[0].Code)
}

func discards(w *st.World, request resource.Request) {
	w.T.Helper()
	request.Preview = true
	_, err := w.Approvals.Cancel(w.T.Context(), st.DevA, w.Once(request, resource.RunWaiting).ID, "")
	require.NoError(w.T, err)
}

func TestARequestIsRefusedIfTheInputsChangedSinceItWasWritten(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	outdated(w, against(1, st.VM("web", "dev", st.Sized("t3.micro"))), "if_revision", "no longer exists")
	w.Once(against(0, st.VM("web", "dev", st.Sized("t3.micro"))), resource.RunSucceeded)
	outdated(w, against(0, st.VM("web", "", nil)), "if_revision", "exists already")
	outdated(w, against(9, st.VM("web", "", nil)), "if_revision", "no revision 9")

	discards(w, against(1, st.VM("web", "", st.Sized("t3.large"))))
	w.Once(resource.Request{Action: resource.Apply, Name: "web", Tags: []string{"shop"}}, resource.RunSucceeded)
	retag := resource.Request{Action: resource.Apply, Name: "web", Tags: []string{"sales"}}
	outdated(w, against(1, retag), "if_revision", "its tags")
	w.Once(against(1, st.VM("web", "", st.Sized("t3.small"))), resource.RunSucceeded)

	outdated(w, against(1, st.VM("web", "", st.Sized("t3.nano"))), "if_revision", "instance_type")
	w.Refuses(st.DevB, against(1, st.VM("web", "", nil)), resource.CodeForbidden, "")
	w.Once(st.VM("web", "", st.Sized("t3.nano")), resource.RunSucceeded)
}

func TestAPromotionIsRefusedIfEitherSideChangedSinceItWasWritten(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	w.Once(st.VM("web", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	request := against(0, st.Promotion("live", "web", nil))
	request.IfFromRevision = new(1)
	w.Once(resource.Request{Action: resource.Apply, Name: "web", Description: new("Shop")}, resource.RunSucceeded)
	discards(w, request)
	w.Once(request, resource.RunSucceeded)

	request = against(w.Get("live").Revision, request)
	w.Once(st.VM("web", "", st.Sized("t3.small")), resource.RunSucceeded)
	outdated(w, request, "if_from_revision", "web has changed since its values were loaded: instance_type.")
	request.IfFromRevision = new(w.Get("web").Revision)
	w.Once(st.VM("live", "", st.Sized("t3.large")), resource.RunSucceeded)
	outdated(w, request, "if_revision", "live has changed")

	request.Action, request.From = resource.Apply, ""
	w.Refuses(st.DevA, request, resource.CodeInvalid, "goes with the action promote")
}

func TestAPreviewThatWasGivenUpLeavesNothingInTheNextRequest(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	w.Once(st.VM("web", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	first := against(0, st.Promotion("live", "web", st.Sized("t3.large")))
	first.Preview = true
	w.Once(first, resource.RunWaiting)

	second := against(0, st.Promotion("live", "web", nil))
	w.Refuses(st.Member("other", st.TeamA), second, resource.CodeStale, "exists already")
	w.Once(second, resource.RunSucceeded)
	require.Equal(t, "t3.micro", w.Get("live").Inputs["instance_type"])
	require.Empty(t, w.Get("live").Overrides)
}
