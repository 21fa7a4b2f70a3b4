package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// world has the environments dev and prod.
type world struct{ *st.World }

func newWorld(t *testing.T, adjust ...func(*config.Config)) world {
	return world{st.Staged(t, config.Environment{}, append(adjust, st.WithPublishers)...)}
}

func noObstacle(*resource.Resource) *resource.Error { return nil }

func (w world) submit(by resource.Caller, asked bulk.Request) (*resource.Batch, error) {
	return w.Bulk.Submit(w.T.Context(), by, "", asked, noObstacle)
}

func (w world) start(asked bulk.Request) *resource.Batch {
	w.T.Helper()
	b, err := w.submit(st.DevA, asked)
	require.NoError(w.T, err)
	return b
}

func (w world) refusal(asked bulk.Request, code string) *resource.Error {
	w.T.Helper()
	_, err := w.submit(st.DevA, asked)
	var refusal *resource.Error
	require.ErrorAs(w.T, err, &refusal)
	require.Equal(w.T, code, refusal.Code, refusal.Message)
	return refusal
}

func (w world) refuses(asked bulk.Request, code string) {
	w.T.Helper()
	require.NotEmpty(w.T, w.refusal(asked, code).Message)
}

func (w world) forecast(by resource.Caller, asked bulk.Request) *resource.BatchForecast {
	w.T.Helper()
	forecast, err := w.Bulk.Forecast(w.T.Context(), by, asked, noObstacle)
	require.NoError(w.T, err)
	return forecast
}

// settle works until a batch rests. It returns that, and the names of what was applied, in order. The apply of the
// resource named failing fails half way.
func (w world) settle(b *resource.Batch, failing string) (_ *resource.Batch, applied []string) {
	w.T.Helper()
	for _, run := range w.Drain(map[string]st.Fate{failing: st.FailsHalfWay}) {
		if run.Action != resource.PlanOnly {
			applied = append(applied, run.ResourceName)
		}
	}
	return w.Batch(b.ID), applied
}

func (w world) resources() []*resource.Resource {
	page, err := w.Store.Resources(w.T.Context(), store.ResourceFilter{}, store.Paging{Limit: 100})
	require.NoError(w.T, err)
	return page.Items
}

func statuses(b *resource.Batch) map[string]resource.ItemStatus {
	all := map[string]resource.ItemStatus{}
	for _, item := range b.Items {
		all[item.Name] = item.Status
	}
	return all
}
