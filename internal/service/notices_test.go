package service_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
)

// inbox returns the titles that a recipient has, by the time that each first came. As in Backstage, a notification
// takes the place of an earlier one with its scope.
func (w *world) inbox(recipient string) (titles []string) {
	var scopes []string
	for _, notice := range w.notices() {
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
	w := newWorld(t)
	w.do(devA, creation("web", teamA, "t3.nano"))
	const subject = "web: “Resize to t3.medium” "
	run := w.hold(devA, typed("web", "t3.medium"))
	require.Equal(t, []string{subject + "waits for a review"}, w.inbox(leadsA))
	w.reject(leadA, run)
	require.NoError(t, w.approve(leadA, w.hold(devA, typed("web", "t3.medium"))))
	// The instance changes meanwhile, so the approval does not cover the next plan.
	w.cloud[run.ResourceID] = machine{Type: "t3.micro", Owner: teamA, Power: resource.PowerRunning}
	w.ends(completes, resource.RunWaiting)

	for _, recipient := range []string{devA.User, teamA, leadsA} {
		require.Equal(t, []string{
			subject + "waited for a review", subject + "was rejected by lead-a",
			subject + "waited for a review", subject + "was approved by lead-a",
			subject + "waits for a review",
		}, w.inbox(recipient))
	}
	rejection := w.notices()[2]
	require.Equal(t, []string{"Not this week.", "high"}, []string{rejection.Description, rejection.Severity})
}

func TestAnOwnerHearsOfWhatSomeoneElseDoes(t *testing.T) {
	w, admin := newWorld(t), servicetest.Admin
	w.do(devB, creation("web", teamB, "t3.nano"))
	w.do(member("colleague", teamB), typed("web", "t3.micro"))
	w.do(admin, resource.Request{Name: "web"})
	w.do(admin, resource.Request{Name: "web", Action: resource.Check})
	_, err := w.Approvals.Cancel(t.Context(), admin, w.hold(admin, resource.Request{Name: "web", Preview: true}).ID, "")
	require.NoError(t, err)
	require.Empty(t, w.notices(), "these were the team's own, or changed nothing")

	w.do(admin, typed("web", "t3.small"))
	w.do(admin, resource.Request{Name: "web", Action: resource.Stop})
	_, err = w.Requests.Arrange(t.Context(), admin, "web", resource.Settings{TTL: "2h"})
	require.NoError(t, err)
	queued, err := w.try(devB, resource.Request{Name: "web", Action: resource.Start})
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), admin, queued.ID, "")
	require.NoError(t, err)
	w.run(admin, typed("web", "t3.nano"), failsHalfWay, resource.RunFailed)
	require.Contains(t, w.notices()[4].Description, "admin asked for it.")
	w.do(admin, resource.Request{Name: "web", Action: resource.Destroy})
	require.Equal(t, []string{
		"web: “Resize to t3.small” was done by admin", "web: “Stop” was done by admin", "web: admin changed its settings",
		"web: “Start” was cancelled by admin", "web: “Resize to t3.nano” failed", "web was destroyed by admin",
	}, w.inbox(teamB))
}

func TestBothOwnersHearOfATransferByAnAdministrator(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	w.do(servicetest.Admin, resource.Request{Name: "web", Owner: teamA})
	for _, team := range []string{teamA, teamB} {
		require.Equal(t, []string{"web: “Transfer to team-a” was done by admin"}, w.inbox(team))
	}
}

func TestAnOwnerHearsThatAnExpiryHasDestroyed(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	require.NoError(t, w.Clock.Tick(t.Context()))
	w.edit("web", func(res *resource.Resource) { res.ExpireAt(new(time.Now())) })
	require.NoError(t, w.Clock.Tick(t.Context()))
	run := w.ends(completes, resource.RunSucceeded)
	require.Equal(t, []string{"web has expired and was destroyed"}, w.inbox(teamB))
	require.Equal(t, "/rigger/runs/"+run.ID, w.notices()[0].Link, "the entity is gone")
}

func TestANoticeThatIsHeldUpSaysWhenItHappened(t *testing.T) {
	at := time.Date(2030, 5, 6, 7, 8, 0, 0, time.UTC)
	event := resource.Event{Notification: &resource.Notification{Description: "Fine by me."}}
	late := event.Dated(at, at.Add(time.Hour)).Notification
	require.Equal(t, "This happened on Mon 6 May 2030 at 07:08 UTC. Fine by me.", late.Description)
	require.Equal(t, "Fine by me.", event.Dated(at, at.Add(time.Second)).Notification.Description)
}
