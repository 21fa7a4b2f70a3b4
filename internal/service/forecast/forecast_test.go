package forecast_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func forecastOn(d st.Desk, caller resource.Caller, req resource.Request) *resource.Forecast {
	d.T.Helper()
	forecast, err := d.Forecasts.Of(d.T.Context(), caller, request.Order{Request: st.OnWeb(req)}, func(*resource.Resource) *resource.Error { return nil })
	require.NoError(d.T, err)
	return forecast
}

func TestAForecastNamesEveryFieldAtFault(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{Regions: []string{"us-east-1"}})
	forecast := forecastOn(d, st.MemberOfA, resource.Request{
		Name: "my vm", Owner: "team-a", Region: "eu-west-1", TTL: "soon", Tags: []string{"No Good"},
		Inputs: map[string]any{"instance_type": "t3.micro", "disk_size_gb": "big", "ami": "ubuntu"},
	})
	require.Equal(t, resource.EffectRefused, forecast.Effect)
	require.ElementsMatch(t, []string{"name", "region", "ttl", "tags", "inputs.disk_size_gb", "inputs.ami"}, st.FieldsOf(forecast.Problems))
}

func TestAForecastBlamesTheNameOrTheOwnerForARefusalOfTheWhole(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	blames := func(field, code string, caller resource.Caller, request resource.Request) {
		t.Helper()
		problems := forecastOn(d, caller, request).Problems
		require.Equal(t, []string{field}, st.FieldsOf(problems))
		require.Equal(t, code, problems[0].Code)
	}
	blames("name", resource.CodeForbidden, st.MemberOfB, st.Resize("t3.small"))
	blames("owner", resource.CodeForbidden, st.MemberOfB, resource.Request{Name: "web-2", Owner: st.TeamA, Region: "us-east-1"})
	blames("name", resource.CodeNotFound, st.MemberOfA, resource.Request{Name: "web-2", Action: resource.Destroy})
	blames("blueprint", resource.CodeInvalid, st.MemberOfA, resource.Request{Action: resource.Destroy, Blueprint: "aws-s3-bucket"})
	d.Queue(resource.Request{Protected: new(true)})
	blames("name", resource.CodeRunActive, st.MemberOfA, st.Resize("t3.small"))
	d.Succeed()
	blames("name", resource.CodeProtected, st.MemberOfA, resource.Request{Action: resource.Destroy})
	blames("name", resource.CodeProtected, st.MemberOfA, resource.Request{Inputs: map[string]any{"key_name": "ops"}})
}

func TestAForecastSaysWhatHappensWhatItCostsAndWhoApproves(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{ApprovalAboveUSD: 100, Approvers: []string{"group:default/leads"}})
	said := func(effect resource.Effect, request resource.Request) string {
		t.Helper()
		forecast := forecastOn(d, st.MemberOfA, request)
		require.Equal(t, effect, forecast.Effect, forecast.Summary)
		return strings.Join(forecast.Summary, "\n")
	}
	require.Equal(t, `Rigger will change the EC2 instance web-1 in us-east-1: instance type from t3.micro to m5.xlarge.
That restarts it, and its public address may change.
Its cost goes from $7.59 to $140.16 a month.
Nothing changes until someone else approves it (leads). The cost rises to 140.16 USD a month; more than 100.00 needs approval.`,
		said(resource.EffectUpdate, st.Resize(" M5.XLarge")))
	require.Equal(t, `Rigger will destroy the EC2 instance web-1 (t3.micro) in us-east-1, which belongs to team-a, and archive its repository. This cannot be undone.
That saves $7.59 a month.
Nobody has to approve it.`, said(resource.EffectDestroy, resource.Request{Action: resource.Destroy}))
	require.Contains(t, said(resource.EffectNone, st.Resize("t3.micro")), "Its cost stays at $7.59 a month.")
	require.Contains(t, said(resource.EffectUpdate, resource.Request{Inputs: map[string]any{"key_name": "ops"}}), "someone in team-a confirms")
	require.Contains(t, said(resource.EffectCreate, resource.Request{Name: "files", Owner: st.TeamA, Region: "eu-west-1", Blueprint: "aws-s3-bucket"}),
		"Rigger has no price for it.")
	require.Equal(t, 1, d.Get().Revision, "nothing was stored")
}

func TestAForecastEstimatesWhatHasNoPlanYet(t *testing.T) {
	w := st.NewWorld(t, st.WithPublishers, func(c *config.Config) { c.Defaults.ApprovalAboveUSD = 50 })
	w.Offer("zonal", `
		data "aws_availability_zones" "all" {}
		resource "aws_eip" "each" { count = length(data.aws_availability_zones.all.names) }`, "")
	const free, hedged = "Nobody has to approve it.", "Nobody has to approve it, unless its plan may cost more than $50.00 a month."
	for _, c := range []struct {
		blueprint  string
		inputs     map[string]any
		cost, wait string
	}{
		{"aws-rds-postgres", nil, "It will cost $13.98 a month.", free},
		{
			"aws-rds-postgres", map[string]any{"storage_gb": "400"}, "It will cost $57.68 a month.",
			"Expect it to wait for a review, as more than $50.00 a month needs approval.",
		},
		{"aws-rds-postgres", map[string]any{"instance_class": "db.x2g.16xlarge"}, "Rigger has no price for it.", hedged},
		{"aws-vpc", map[string]any{"nat": "Single"}, "It will cost $36.50 a month.", free},
		{"aws-ec2", st.Sized("t3.micro"), "It will cost about $12.84 a month while it runs.", free},
		{"zonal", nil, "Its plan will show what it costs.", hedged},
	} {
		forecast := w.Forecast(st.DevB, st.Made(c.blueprint, c.inputs))
		require.Equal(t, []string{c.cost, c.wait}, forecast.Summary[1:])
		require.Nil(t, forecast.Approval, "only the plan decides")
	}
}

func TestAForecastJudgesOnlyTheRulesThatNeedNoPlan(t *testing.T) {
	d := st.Desk{T: t, Service: st.New(t, func(c *config.Config) {
		c.Rules = []config.Rule{
			{Name: "idle", When: `resource.name == "idle" && plan.add == 0`, Effect: config.EffectDeny, Message: "It adds nothing."},
			{Name: "large", When: `resource.instance_type.endsWith("large")`, Effect: config.EffectDeny, Message: "Too large."},
		}
	})}
	forecast := func(name, instanceType string) *resource.Forecast {
		request := st.Resize(instanceType)
		request.Name, request.Owner, request.Region = name, st.TeamA, "us-east-1"
		return forecastOn(d, st.MemberOfA, request)
	}
	require.Contains(t, forecast("idle", "t3.micro").Summary, "Nobody has to approve it, unless a rule objects to its plan.")
	require.Contains(t, forecast("busy", "t3.micro").Summary, "Nobody has to approve it.")
	require.Equal(t, []string{`The rule "large" denies the run: Too large.`}, forecast("busy", "t3.large").Summary)
}

func TestAForecastKnowsOfThePullRequestThatAnOwnerNeeds(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{ReviewOnly: new(true)})
	request := st.Resize("t3.small")
	require.Equal(t, resource.ByPullRequest, forecastOn(d, st.MemberOfA, request).Approval.Kind)
	request.Description = new("Bigger")
	require.Equal(t, resource.CodeReviewRequired, forecastOn(d, st.MemberOfA, request).Problems[0].Code)
}

func TestAFieldThatIsNotUsedIsNamed(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	unused := func(req resource.Request) []string {
		accepted, err := d.Requests.Submit(t.Context(), st.MemberOfA, request.Order{Request: st.OnWeb(req)})
		require.NoError(t, err)
		d.Cancel(accepted.Run)
		return st.FieldsOf(accepted.Warnings)
	}
	require.Equal(t, []string{"repo.name"}, unused(resource.Request{Repo: resource.Repo{Owner: "Infra", Name: "other"}}))
	require.Empty(t, unused(resource.Request{Repo: resource.Repo{Name: "Web-1"}, TTL: "1d", Protected: new(false)}))
	for _, action := range []resource.Action{resource.Destroy, resource.Stop, resource.Start} {
		req := st.Resize("t3.small")
		req.Action, req.Owner, req.TTL, req.Protected = action, "Team-A", "1d", new(true)
		require.Equal(t, []string{"inputs", "ttl", "protected"}, unused(req))
	}
}
