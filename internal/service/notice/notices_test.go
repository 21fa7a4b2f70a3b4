package notice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// inbox returns the titles that a recipient has, by the time that each first came. As in Backstage, a notification
// takes the place of an earlier one with its scope.
func inbox(w *st.World, recipient string) (titles []string) {
	var scopes []string
	for _, notice := range w.Told() {
		switch at := slices.Index(scopes, notice.Scope); {
		case !slices.Contains(notice.Recipients, recipient):
		case at >= 0:
			titles[at] = notice.Title
		default:
			scopes, titles = append(scopes, notice.Scope), append(titles, notice.Title)
		}
	}
	return titles
}

func TestADecisionIsANoticeOfItsOwnAndEndsThatOfTheWait(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano"))
	const subject = "web: “Resize to t3.medium” "
	run := w.Hold(st.DevA, st.Typed("web", "t3.medium"))
	require.Equal(t, []string{subject + "waits for a review"}, inbox(w, st.LeadsA))
	w.Reject(st.LeadA, run)
	require.NoError(t, w.Approve(st.LeadA, w.Hold(st.DevA, st.Typed("web", "t3.medium"))))
	// The instance changes meanwhile, so the approval does not cover the next plan.
	w.Cloud[run.ResourceID] = st.Machine{Type: "t3.micro", Owner: st.TeamA, Power: resource.PowerRunning}
	w.Ends(st.Completes, resource.RunWaiting)

	for _, recipient := range []string{st.DevA.User, st.TeamA, st.LeadsA} {
		require.Equal(t, []string{
			subject + "waited for a review", subject + "was rejected by lead-a",
			subject + "waited for a review", subject + "was approved by lead-a",
			subject + "waits for a review",
		}, inbox(w, recipient))
	}
	rejection := w.Told()[2]
	require.Equal(t, []string{"Not this week.", "high"}, []string{rejection.Description, rejection.Severity})
}

func TestAnOwnerHearsOfWhatSomeoneElseDoes(t *testing.T) {
	w, admin := st.NewWorld(t), st.Admin
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	w.Do(st.Member("colleague", st.TeamB), st.Typed("web", "t3.micro"))
	w.Do(admin, resource.Request{Name: "web"})
	w.Do(admin, resource.Request{Name: "web", Action: resource.Check})
	_, err := w.Approvals.Cancel(t.Context(), admin, w.Hold(admin, resource.Request{Name: "web", Preview: true}).ID, "")
	require.NoError(t, err)
	require.Empty(t, w.Told(), "these were the team's own, or changed nothing")

	w.Do(admin, st.Typed("web", "t3.small"))
	w.Do(admin, resource.Request{Name: "web", Action: resource.Stop})
	_, err = w.Requests.Arrange(t.Context(), admin, "web", resource.Settings{TTL: "2h"})
	require.NoError(t, err)
	queued, err := w.Try(st.DevB, resource.Request{Name: "web", Action: resource.Start})
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), admin, queued.ID, "")
	require.NoError(t, err)
	w.Run(admin, st.Typed("web", "t3.nano"), st.FailsHalfWay, resource.RunFailed)
	require.Contains(t, w.Told()[4].Description, "admin asked for it.")
	w.Do(admin, resource.Request{Name: "web", Action: resource.Destroy})
	require.Equal(t, []string{
		"web: “Resize to t3.small” was done by admin", "web: “Stop” was done by admin", "web: admin changed its settings",
		"web: “Start” was cancelled by admin", "web: “Resize to t3.nano” failed", "web was destroyed by admin",
	}, inbox(w, st.TeamB))
}

func TestBothOwnersHearOfATransferByAnAdministrator(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	w.Do(st.Admin, resource.Request{Name: "web", Owner: st.TeamA})
	for _, team := range []string{st.TeamA, st.TeamB} {
		require.Equal(t, []string{"web: “Transfer to team-a” was done by admin"}, inbox(w, team))
	}
}

func TestAnOwnerHearsThatAnExpiryHasDestroyed(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	require.NoError(t, w.Clock.Tick(t.Context()))
	w.Edit("web", func(res *resource.Resource) { res.ExpireAt(new(time.Now())) })
	require.NoError(t, w.Clock.Tick(t.Context()))
	run := w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, []string{"web has expired and was destroyed"}, inbox(w, st.TeamB))
	require.Equal(t, "/rigger/runs/"+run.ID, w.Told()[0].Link, "the entity is gone")
}

func TestANoticeThatIsHeldUpSaysWhenItHappened(t *testing.T) {
	at := time.Date(2030, 5, 6, 7, 8, 0, 0, time.UTC)
	event := resource.Event{Notification: &resource.Notification{Description: "Fine by me."}}
	late := event.Dated(at, at.Add(time.Hour)).Notification
	require.Equal(t, "This happened on Mon 6 May 2030 at 07:08 UTC. Fine by me.", late.Description)
	require.Equal(t, "Fine by me.", event.Dated(at, at.Add(time.Second)).Notification.Description)
}
