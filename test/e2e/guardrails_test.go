package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestMainPathCostlyInstanceWaitsForAnotherPersonsApproval(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "tags", When: `has(resource.inputs.tags)`, Effect: config.EffectReview, Message: "Tags drive billing."}}
	})
	ctx, request := t.Context(), instance("guard-costly")
	request.Inputs["instance_type"] = "m5.4xlarge"
	run := s.await(s.submit(s.a, request), client.RunWaiting)
	require.Equal(t, client.Review, run.Approval.Kind)
	require.Greater(t, run.Plan.CostAfter.MonthlyUSD, 200.0)
	require.Empty(t, instancesOf(t, run.ResourceID))
	require.Empty(t, s.aws.Calls(faultproxy.Action("RunInstances", "CreateSecurityGroup")))

	for _, outsider := range []*client.Client{s.a, s.b} {
		_, err := outsider.Approve(ctx, run.ID, client.Decision{})
		refused(t, err, http.StatusForbidden, client.CodeForbidden)
	}
	_, err := s.admin.Approve(ctx, run.ID, client.Decision{PlanDigest: "another"})
	refused(t, err, http.StatusConflict, client.CodeStalePlan)

	// The plan's credentials expire before the approval comes.
	old := map[string]bool{}
	for _, call := range s.aws.Calls(faultproxy.Any) {
		old[call.AccessKeyID] = true
	}
	require.NotEmpty(t, old)
	expired := s.aws.Inject(func(call faultproxy.Call) bool { return old[call.AccessKeyID] },
		faultproxy.AWSError(http.StatusBadRequest, "ExpiredToken", "The security token has expired."), faultproxy.Always)
	approvedAfter := time.Now()
	_, err = s.admin.Approve(ctx, run.ID, client.Decision{PlanDigest: run.Plan.Digest})
	require.NoError(t, err)
	s.await(run, client.RunSucceeded)
	launched := onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning)
	require.Equal(t, types.InstanceTypeM54xlarge, launched.InstanceType)
	require.Zero(t, expired.Hits())

	// By the time this plan is approved, applying it would do more than the approver saw.
	run = s.await(s.submit(s.a, change(request.Name, "tags", map[string]any{"Team": "a"})), client.RunWaiting)
	require.Equal(t, []string{"Tags drive billing."}, run.Approval.Reasons)
	_, err = cloud().CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*launched.InstanceId}, Tags: []types.Tag{{Key: new("Keep"), Value: new("me")}}})
	require.NoError(t, err)
	_, err = s.admin.Approve(ctx, run.ID, client.Decision{PlanDigest: run.Plan.Digest})
	require.NoError(t, err)
	again := s.await(run, client.RunWaiting)
	require.NotEqual(t, run.Plan.Digest, again.Plan.Digest)
	require.Empty(t, again.Approval.Decision)

	rejected, err := s.admin.Reject(ctx, run.ID, client.Decision{Comment: "Not now."})
	require.NoError(t, err)
	require.Equal(t, client.RunCancelled, rejected.Status)
	require.Nil(t, rejected.AppliedAt)
	require.Equal(t, client.Ready, s.get(request.Name).Status)
	require.Len(t, onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning).Tags, len(launched.Tags)+1)

	require.Equal(t, []string{"run.reject by admin", "run.approve by admin", "run.approve by admin"},
		s.audited(client.AuditFilter{Action: "run", Actor: "admin"}))
	require.Equal(t, []string{"run.reject by admin"}, s.audited(client.AuditFilter{Action: "run.reject", Since: approvedAfter.Add(-time.Second)}))
	require.Equal(t, []string{"request.apply by team-a-member", "request.apply by team-a-member"}, s.audited(client.AuditFilter{Actor: "Team-A-Member", Action: "request"}))
	require.Empty(t, s.audited(client.AuditFilter{Resource: request.Name, Until: run.CreatedAt.Add(-time.Hour)}))
	require.Empty(t, s.audited(client.AuditFilter{Since: time.Now().Add(time.Hour)}))
	_, err = client.Collect(s.a.Audit(ctx, client.AuditFilter{}))
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, err = s.db.Exec(ctx, `DELETE FROM audit`)
	require.ErrorContains(t, err, "append-only")
}

func TestRulesDenyOrHoldAndPlansExpire(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		c.ApprovalTTL = 3 * time.Second
		c.Rules = []config.Rule{
			{Name: "keep-objects", When: `resource.inputs.?force_destroy.orValue(false)`, Effect: config.EffectDeny, Message: "Buckets keep their objects."},
			{Name: "new", When: `plan.changes.exists(c, c.action == "create")`, Effect: config.EffectReview, Message: "Something is created."},
		}
	})
	request := bucket("guard-denied")
	request.Inputs = map[string]any{"force_destroy": true}
	denied := s.await(s.submit(s.admin, request), client.RunFailed)
	require.Equal(t, client.CodeDenied, denied.Error.Code)
	require.Contains(t, denied.Error.Message, "Buckets keep their objects.")

	held := s.submit(s.a, bucket("guard-expired"))
	eventually(t, func(c *assert.CollectT) {
		run, err := s.a.Run(t.Context(), held.ID)
		require.NoError(c, err)
		require.Equal(c, client.RunFailed, run.Status)
		require.Equal(c, []string{"Something is created."}, run.Approval.Reasons)
	})
	_, err := s.admin.Approve(t.Context(), held.ID, client.Decision{})
	refused(t, err, http.StatusConflict, client.CodeStalePlan)
	require.Empty(t, s.aws.Calls(func(call faultproxy.Call) bool { return call.Method == http.MethodPut }))
}

func TestSimultaneousRequestsCannotExceedAQuota(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		// A t3.micro costs 7.59 USD a month.
		c.Owners = map[string]config.Guardrails{teamA: {MaxResources: 3}, teamB: {MaxMonthlyUSD: 31}}
	})
	// A quota is taken when a request is accepted, so nothing has to run.
	s.worker.Stop(syscall.SIGTERM, time.Second)
	apis := []string{s.url, s.secondAPI()}
	for owner, room := range map[string]int{"team-a": 3, "team-b": 4} {
		var requests sync.WaitGroup
		answers, start := make([]error, 20), make(chan struct{})
		for i := range answers {
			requests.Go(func() {
				request := instance(fmt.Sprintf("quota-%s-%d", owner, i))
				request.Owner = owner
				<-start
				_, answers[i] = client.New(apis[i%2], s.tokens[s.admin]).Submit(t.Context(), request)
			})
		}
		close(start)
		requests.Wait()
		accepted := 0
		for _, err := range answers {
			if err == nil {
				accepted++
			} else {
				refused(t, err, http.StatusForbidden, client.CodeQuota)
			}
		}
		stored, err := client.Collect(s.admin.Resources(t.Context(), client.ResourceFilter{Owner: owner}))
		require.NoError(t, err)
		require.Equal(t, []int{room, room}, []int{accepted, len(stored)}, owner)
	}
}
