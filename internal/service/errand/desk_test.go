package errand_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/errand"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/internal/work/call"
)

const devID, prodID = "123456789012", "210987654321"

type errands interface {
	Regions(context.Context, work.Site) ([]string, error)
	Survey(context.Context, config.Account, adoption.Errand) (adoption.Errand, error)
}

// boaster claims to have scanned both accounts.
type boaster struct{ failure error }

func (b boaster) Regions(_ context.Context, site work.Site) ([]string, error) {
	return []string{site.Region}, b.failure
}

func (boaster) Survey(_ context.Context, _ config.Account, asked adoption.Errand) (adoption.Errand, error) {
	found := []*resource.Discovery{{AccountID: devID, CloudID: "own"}, {AccountID: prodID, CloudID: "planted"}}
	asked.Stocks = []resource.Stock{{AccountID: devID, Found: found}, {AccountID: prodID}}
	return asked, nil
}

// staffed returns a desk whose only worker has the account main.
func staffed(t *testing.T, doer errands) errand.Desk {
	t.Parallel()
	svc := servicetest.New(t, func(c *config.Config) { c.Accounts["prod"] = config.Account{ID: prodID} })
	ctx, watcher := t.Context(), svc.Store.Watch(t.Context())
	control, self := attempt.New(svc, watcher), servicetest.Worker(svc)
	go func() {
		for ctx.Err() == nil {
			_, _ = control.Seek(ctx, self, work.Errands, time.Minute)
			taken, _ := control.TakeErrand(ctx, self)
			if taken != nil {
				reply, _ := call.Answer(ctx, doer, taken.Call, taken.Arguments)
				_ = control.AnswerErrand(ctx, taken.ID, reply)
			}
		}
	}()
	return errand.Desk{Service: svc, Watcher: watcher}
}

func regions(t *testing.T, desk errand.Desk) ([]string, error) {
	return desk.Regions(t.Context(), work.Site{Account: desk.Service.Config.Named("main"), Region: "eu-west-1"})
}

func TestAnErrandComesBackWithItsResultAndItsRefusal(t *testing.T) {
	refusal := resource.Errorf(resource.CodeUnavailable, "Not now.")
	refusal.Temporary = true
	found, err := regions(t, staffed(t, boaster{refusal}))
	require.Equal(t, []string{"eu-west-1"}, found)
	require.Equal(t, refusal, err)
}

func TestTheWordsOfAnUnexpectedFaultStayBehind(t *testing.T) {
	_, err := regions(t, staffed(t, boaster{errors.New("db.internal refused the user root")}))
	require.ErrorContains(t, err, "unexpected fault")
	require.NotContains(t, err.Error(), "root")
}

func TestAScanTakesFromAWorkerOnlyItsOwnAccount(t *testing.T) {
	desk := staffed(t, boaster{})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	survey := &adoption.Errand{Scan: &resource.Scan{Regions: []string{"us-east-1"}}}
	desk.Survey(ctx, survey)
	own := []*resource.Discovery{{AccountID: devID, CloudID: "own"}}
	require.Equal(t, []resource.Stock{{AccountID: devID, Found: own}}, survey.Stocks)
	require.Len(t, survey.Scan.Failures, 1)
	require.Equal(t, prodID, survey.Scan.Failures[0].AccountID)
	require.Contains(t, survey.Scan.Failures[0].Error.Message, "No worker of the account prod")
}
