package policy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

const (
	bounded  = "group:default/team-a"
	free     = "group:default/team-b"
	platform = "group:default/platform"
	day      = 24 * time.Hour
)

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func newPolicy(t *testing.T, rules ...config.Rule) *policy.Policy {
	t.Helper()
	p, err := policy.New(config.Policy{
		Administrators: []string{platform, "user:default/root"},
		Accounts:       map[string]config.Account{"a": {ID: "1", Role: "a"}, "b": {ID: "1", Role: "b"}, "old": {ID: "2", Role: "old"}},
		Defaults: config.Guardrails{
			Account: "a", Regions: []string{"us-east-1", "us-gov-west-1"}, InstanceTypes: []string{"t3.*", "m5.4xlarge", "z99.large"},
			Blueprints: []string{"aws-ec2"}, RepoOwners: []string{"Labs"}, MaxResources: 3, MaxMonthlyUSD: 100, MaxTTL: 7 * day,
			ApprovalAboveUSD: 200, Private: new(false), ReviewEveryChange: new(false), ReviewOnly: new(true),
		},
		Owners: map[string]config.Guardrails{free: {
			Account: "b", Regions: []string{}, InstanceTypes: []string{}, Blueprints: []string{}, Private: new(false), ReviewEveryChange: new(false), ReviewOnly: new(false),
			MaxResources: config.Unlimited, MaxMonthlyUSD: config.Unlimited, MaxTTL: config.Unlimited, Approvers: []string{platform, free},
		}},
		ForgeUsers: map[string][]string{"octocat": {bounded, "user:default/octo"}, "root": {free}, "bot": {platform}},
		MinTTL:     10 * time.Minute,
		Rules:      rules,
	}, "example")
	require.NoError(t, err)
	return p
}

func instance(owner, instanceType string) *resource.Resource {
	return &resource.Resource{
		Name: "web-1", Region: "us-east-1", Blueprint: "aws-ec2", Spec: resource.Spec{Owner: owner}, Repo: resource.Repo{Owner: "example"},
		InstanceType: instanceType, Cost: price.Shipped().Monthly(resource.Vendors[0], "us-east-1", instanceType), ExpiresAt: new(now.Add(day)),
	}
}

func TestOwnersOverrideDefaultsFieldByField(t *testing.T) {
	p := newPolicy(t)
	require.Equal(t, config.Guardrails{
		Account: "b", Regions: []string{}, InstanceTypes: []string{}, Blueprints: []string{}, RepoOwners: []string{"Labs"},
		ApprovalAboveUSD: 200, Approvers: []string{platform, free}, Private: new(false), ReviewEveryChange: new(false), ReviewOnly: new(false),
	}, p.Guardrails(free))
	require.Equal(t, 3, p.Guardrails(bounded).MaxResources)
	require.Equal(t, []string{platform, free, "user:default/root"}, p.Approvers(free))
}

func TestAccounts(t *testing.T) {
	p := newPolicy(t)
	for id, role := range map[string]string{"1": "b", "2": "old"} {
		account, err := p.AccountFor(resource.Scope{Owner: free}, id)
		require.NoError(t, err)
		require.Equal(t, role, account.Role)
	}
	_, err := p.AccountFor(resource.Scope{Owner: free}, "3")
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))

	accounts := map[string]config.Account{"only": {ID: "1"}}
	p, err = policy.New(config.Policy{Accounts: accounts}, "")
	require.NoError(t, err)
	account, err := p.Account(resource.Scope{Owner: bounded}, resource.Vendors[0])
	require.NoError(t, err)
	require.Equal(t, "1", account.ID)

	accounts["second"] = config.Account{ID: "2"}
	p, err = policy.New(config.Policy{Accounts: accounts}, "")
	require.NoError(t, err)
	_, err = p.Account(resource.Scope{Owner: bounded}, resource.Vendors[0])
	require.ErrorContains(t, err, "has no AWS account")
}

func TestForgeCaller(t *testing.T) {
	p := newPolicy(t)
	for login, want := range map[string]resource.Caller{
		"OctoCat": {User: "user:default/octo", Groups: []string{bounded}, Via: "pull_request"},
		"root":    {User: "user:forge/root", Groups: []string{free}, Via: "pull_request"},
		"bot":     {User: "user:forge/bot", Groups: []string{platform}, Via: "pull_request", Admin: true},
	} {
		got, ok := p.ForgeCaller(login)
		require.True(t, ok)
		require.Equal(t, want, got)
	}
	_, ok := p.ForgeCaller("stranger")
	require.False(t, ok)
	require.False(t, p.IsAdmin(resource.Caller{Groups: []string{platform}}), "a caller who acts for nobody")
}

func TestChoicesAreWhatAdmitAccepts(t *testing.T) {
	p := newPolicy(t)
	blueprints := []string{"aws-ec2", "aws-s3-bucket"}
	choices := p.Choices(resource.Scope{Owner: bounded}, "us-east-1", blueprints, price.Shipped())
	require.Equal(t, []string{"aws-ec2"}, choices.Blueprints)
	require.Equal(t, "7d", choices.MaxTTL)
	require.True(t, choices.ReviewOnly)
	var names []string
	for _, offered := range choices.InstanceTypes {
		names = append(names, offered.Name)
	}
	require.Equal(t, []string{"m5.4xlarge", "t3.nano", "t3.micro", "t3.small", "t3.medium", "t3.large", "t3.xlarge", "t3.2xlarge"}, names)

	choices = p.Choices(resource.Scope{Owner: free}, "eu-west-1", blueprints, price.Shipped())
	require.Equal(t, resource.Vendors[0].Regions, choices.Regions)
	require.Len(t, choices.InstanceTypes, len(price.Shipped().Types(resource.Vendors[0])))
	for _, offered := range choices.InstanceTypes {
		require.True(t, offered.Cost.Approximate)
		require.NoError(t, p.Admit(nil, instance(free, offered.Name), now))
	}
}
