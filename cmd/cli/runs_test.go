package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestARunsRowSaysWhatItDidAndWhen(t *testing.T) {
	hoursAgo := func(hours int) *time.Time { return new(time.Now().Add(-time.Duration(hours) * time.Hour)) }
	run := client.Run{
		Title: "Resize to t3.small", Status: client.RunSucceeded, CreatedAt: *hoursAgo(9), FinishedAt: hoursAgo(3),
		Approval: &client.Approval{DecidedAt: hoursAgo(5)},
	}
	require.Subset(t, runRow(run), []string{"Resize to t3.small", "9h ago", "5h ago", "3h ago"})
	require.NotContains(t, runRow(client.Run{CreatedAt: run.CreatedAt}), "5h ago")
}

func TestACancelThatCameTooLateIsNotCalledACancel(t *testing.T) {
	for status, want := range map[client.RunStatus]string{
		client.RunApplying: "Being cancelled by", client.RunCancelled: "Cancelled by",
		client.RunSucceeded: "Cancelled too late by", client.RunFailed: "Cancelled too late by",
	} {
		require.Equal(t, want, cancelHeading(&client.Run{Status: status}))
	}
}
