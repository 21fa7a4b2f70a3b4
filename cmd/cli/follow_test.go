package cli

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

var resize = &client.Plan{
	Change: 1, Digest: "d1", CostBefore: &client.Cost{MonthlyUSD: 7.59}, CostAfter: &client.Cost{MonthlyUSD: 15.18, Approximate: true},
	Changes: []client.Change{{Address: "aws_instance.this", Action: client.Update, Attributes: []client.AttributeChange{
		{Path: "instance_type", Before: "t3.micro", After: "t3.small"},
		{Path: "public_ip", Before: "192.0.2.1", Unknown: true},
		{Path: "user_data", Sensitive: true, ForcesReplacement: true},
	}}},
}

func waitingFor(kind client.ApprovalKind) client.Run {
	return client.Run{Status: client.RunWaiting, Plan: resize, Approval: &client.Approval{Kind: kind, PlanDigest: "d1"}}
}

func TestTheExitCodeIsTheRunsResult(t *testing.T) {
	for code, end := range map[int]client.Run{
		0:             {Status: client.RunSucceeded},
		exitFailed:    {Status: client.RunFailed, Error: &client.Error{Code: client.CodeForbidden, Message: "AWS refused."}},
		exitCancelled: {Status: client.RunCancelled},
		exitWaiting:   waitingFor(client.Confirmation),
	} {
		newScript(t).play(end)
		got := piped(t, "apply", "web-1", "--json")
		require.Equal(t, code, got.code)
		var result client.Submission
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &result))
		require.Equal(t, end.Status, result.Run.Status)
		require.Contains(t, got.stderr, `hello\u001b]0;title\u0007`)
		require.Equal(t, code, piped(t, "logs", "-f", "r1").code)
	}
}

func TestAPlanIsADiffWithItsCost(t *testing.T) {
	newScript(t).play(client.Run{Action: client.PlanOnly, Status: client.RunSucceeded, Plan: resize})
	got := piped(t, "plan", "web-1", "--exit-code")
	require.Equal(t, exitChanges, got.code)
	require.Equal(t, `~ aws_instance.this (update)
    instance_type  "t3.micro" -> "t3.small"
    public_ip      "192.0.2.1" -> (known after apply)
    user_data      (sensitive)  # forces replacement
Plan: 0 to add, 1 to change, 0 to destroy.
Cost a month: $7.59 -> ~$15.18 (+$7.59)
`, got.stdout)
}

func TestAPersonConfirmsThePlanThatWasShown(t *testing.T) {
	for answer, want := range map[string]string{"Yes\n": "approve", "\n": "reject"} {
		api := newScript(t)
		api.play(waitingFor(client.Confirmation))
		got := typed(t, answer, "apply", "web-1", "--preview")
		require.Equal(t, want == "approve", got.code == 0)
		require.Equal(t, "/v1/runs/r1/"+want+` {"plan_digest":"d1"}`, api.sent()[1])
		require.Equal(t, 1, strings.Count(got.stderr, "hello"))
		require.Equal(t, 1, strings.Count(got.stderr, "Plan:"))
	}
}

func TestAReviewIsLeftToAnApprover(t *testing.T) {
	api := newScript(t)
	api.play(waitingFor(client.Review))
	got := typed(t, "y\n", "apply", "web-1")
	require.Equal(t, exitWaiting, got.code)
	require.Contains(t, got.stderr, "rigger approve r1")

	require.Zero(t, piped(t, "approve", "r1", "-m", "fine").code)
	require.Equal(t, []string{`/v1/runs/r1/approve {"plan_digest":"d1","comment":"fine"}`}, api.sent()[1:])
}

func TestAnInterruptLeavesTheRunAlone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	api := newScript(t)
	api.answer("POST /v1/requests", client.Submission{Resource: web, Run: &client.Run{ID: "r1"}})
	api.HandleFunc("GET /v1/runs/r1/logs", func(http.ResponseWriter, *http.Request) { interrupt() })
	got := invoke(ctx, false, "", []string{"stop", "web-1"})
	require.Equal(t, exitInterrupted, got.code)
	require.Contains(t, got.stderr, "The run goes on.")
	require.Contains(t, got.stderr, "rigger logs -f r1")
	require.Len(t, api.sent(), 1)
}
