package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAMemberWaitsAgainForAFindingThatWasShownOnlyOfOthers(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Scanners = []config.Scanner{st.Scanner()} })
	w.Finds(st.Finding("R1", "high"))
	run := w.finish(w.submit(shop("dev")), resource.RunWaiting)
	require.Equal(t, []string{"lint R1 (high) in base: It is open.", "lint R1 (high) in cache: It is open."},
		run.Plan.Found(resource.FindingHolds))

	require.NoError(t, w.Approve(st.LeadA, run))
	run = w.finish(run, resource.RunWaiting)
	require.Len(t, w.Cloud, 2)
	require.Contains(t, run.Plan.Found(resource.FindingHolds), "lint R1 (high) in app: It is open.")

	require.NoError(t, w.Approve(st.LeadA, run))
	w.finish(run, resource.RunSucceeded)
}

func TestAnItemOfAFileWaitsAgainForANewFinding(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Scanners = []config.Scanner{st.Scanner()} })
	w.Finds(st.Finding("R1", "high"))
	id := w.inFile(st.VM("one", "dev", st.Sized("t3.nano")), st.VM("two", "dev", st.Sized("t3.nano")))
	w.Finds(st.Finding("R2", "high"))
	require.Equal(t, resource.BatchWaiting, w.approveFile(id).Status)
	require.Empty(t, w.Cloud)
	require.Equal(t, resource.BatchSucceeded, w.approveFile(id).Status)
}
