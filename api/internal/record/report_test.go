package record

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/resource"
)

func TestWhatTheForgeIsToldOfARun(t *testing.T) {
	began := new(time.Now())
	broke := resource.Errorf(resource.CodeInvalid, "It broke.")
	for _, c := range []struct {
		run resource.Run
		// state and description are the commit's, and headline is that of a merged pull request.
		state                 repo.State
		description, headline string
	}{
		{resource.Run{Status: resource.RunQueued}, repo.Pending, "waits or is under way", "Merged, and being applied"},
		{resource.Run{Status: resource.RunSucceeded}, repo.Success, "succeeded", "Applied"},
		{
			resource.Run{Status: resource.RunWaiting, Approval: &resource.Approval{Kind: resource.Review}},
			repo.Pending, "waits or is under way", "Merged, and waiting for a review",
		},
		{resource.Run{Status: resource.RunFailed, Error: broke}, repo.Failure, "failed: It broke.", "Merged, but not applied"},
		{
			resource.Run{Status: resource.RunCancelled, Error: resource.Errorf(resource.CodeRejected, "No.")},
			repo.Errored, "was rejected", "Merged, but not applied",
		},
		{
			resource.Run{Status: resource.RunCancelled, AppliedAt: began},
			repo.Errored, "was cancelled, and may be done in part", "Merged, but the apply did not finish",
		},
	} {
		c.run.Action = resource.Apply
		state, description := commitStatus(&c.run)
		require.Equal(t, c.state, state, c.description)
		require.Equal(t, "The apply "+c.description, description)
		require.Equal(t, c.headline, mergeNotice(&c.run).Headline)
	}
}

func TestOnlyInputsThatWereUndoneLeaveTheRepository(t *testing.T) {
	undone := func(status resource.RunStatus, pull int) *resource.Run {
		return &resource.Run{Action: resource.Apply, Status: status, Undone: true, Options: resource.Options{PullRequest: pull}}
	}
	require.True(t, takenBack(undone(resource.RunFailed, 0)))
	require.True(t, takenBack(undone(resource.RunCancelled, 7)))
	require.False(t, takenBack(undone(resource.RunFailed, 7)), "a merge stays for its retry")
	require.False(t, takenBack(&resource.Run{Action: resource.Apply, Status: resource.RunFailed}), "it is half done")
}
