package policy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
)

func TestAdmitANewResource(t *testing.T) {
	const invalid, denied, typeField = resource.CodeInvalid, resource.CodeDenied, "inputs.instance_type"
	p := newPolicy(t)
	for _, c := range []struct{ field, value, code, says string }{
		{"region", " US-East-1 ", "", ""},
		{"region", "us-gov-west-1", "", ""},
		{"region", "us-east-1a", invalid, `"us-east-1"?`},
		{"region", "us-east1", invalid, `"us-east-1"?`},
		{"region", "eu-west-1", denied, "Allowed: us-east-1, us-gov-west-1."},
		{typeField, "T3.Micro", "", ""},
		{typeField, "", "", ""},
		{typeField, "t3.mirco", invalid, `"t3.micro"?`},
		{typeField, "t3micro", invalid, `"t3.micro"?`},
		{typeField, "t3a.micro", denied, "Allowed: t3.*, m5.4xlarge"},
		{typeField, "z99.large", denied, "no known price"},
		{"blueprint", "aws-s3-bucket", denied, "Allowed: aws-ec2."},
		{"repo.owner", "LABS", "", ""},
		{"repo.owner", "other", denied, "Allowed: example, Labs."},
		{"ttl", "7d", "", ""},
		{"ttl", "10m", "", ""},
		{"ttl", "7d1s", denied, "within 7d"},
		{"ttl", "never", denied, "within 7d"},
		{"ttl", "9m59s", invalid, "at least 10m"},
	} {
		res := instance(bounded, "t3.micro")
		switch c.field {
		case "region":
			res.Region = c.value
		case typeField:
			res = instance(bounded, c.value)
		case "blueprint":
			res.Blueprint = c.value
		case "repo.owner":
			res.Repo.Owner = c.value
		case "ttl":
			res.ExpiresAt = nil
			if ttl, err := resource.ParseDuration("ttl", c.value); err == nil {
				res.ExpiresAt = new(now.Add(ttl))
			}
		}
		err := p.Admit(nil, res, now)
		if c.code == "" {
			require.NoError(t, err, c)
			continue
		}
		var refusal *resource.Error
		require.ErrorAs(t, err, &refusal, c)
		require.Equal(t, []string{c.code, c.field}, []string{refusal.Code, refusal.Field}, c)
		require.ErrorContains(t, err, c.says)
	}
	require.NoError(t, p.Admit(nil, instance(free, "z99.large"), now), "a type newer than the prices, without a cost limit")
}

func TestAdmitChecksOnlyWhatChanges(t *testing.T) {
	p := newPolicy(t)
	legacy := func(owner, instanceType string) *resource.Resource {
		res := instance(owner, instanceType)
		res.Region, res.ExpiresAt = "eu-west-1", nil
		return res
	}
	require.NoError(t, p.Admit(legacy(bounded, "c5.large"), legacy(bounded, "c5.large"), now))
	require.NoError(t, p.Admit(legacy(bounded, "c5.large"), legacy(bounded, "t3.large"), now))
	require.ErrorContains(t, p.Admit(legacy(bounded, "c5.large"), legacy(bounded, "c5.xlarge"), now), "instance type")
	require.ErrorContains(t, p.Admit(legacy(free, "t3.large"), legacy(bounded, "t3.large"), now), "region")

	lastMinute := now.Add(day - time.Minute)
	require.NoError(t, p.Admit(instance(free, "t3.large"), instance(bounded, "t3.large"), lastMinute), "a transfer sets no ttl")
}

func TestQuota(t *testing.T) {
	p := newPolicy(t)
	micro, large, unpriced := instance(bounded, "t3.micro"), instance(bounded, "t3.large"), instance(bounded, "z99.large")
	stopped := instance(bounded, "t3.large")
	stopped.Halted = true
	destroyed := instance(bounded, "t3.micro")
	destroyed.Settled = resource.Destroyed
	for name, c := range map[string]struct {
		count         int
		usd           float64
		before, after *resource.Resource
		refusal       string
	}{
		"the last place":           {2, 0, nil, micro, ""},
		"one too many":             {3, 0, nil, micro, "3 of 3"},
		"a name used again":        {3, 0, destroyed, micro, "3 of 3"},
		"a transfer in":            {3, 0, instance(free, "t3.micro"), micro, "3 of 3"},
		"the last cent":            {0, 92.41, nil, micro, ""},
		"a cent too much":          {0, 92.42, nil, micro, "100.01 USD"},
		"a resize":                 {0, 50, micro, large, "110.74 USD"},
		"a start":                  {0, 50, stopped, large, "110.74 USD"},
		"a stop":                   {9, 500, large, stopped, ""},
		"a bucket":                 {0, 500, nil, instance(bounded, ""), ""},
		"an unknown price":         {0, 0, micro, unpriced, "no known price"},
		"keeping an unknown price": {0, 500, unpriced, unpriced, ""},
	} {
		err := p.Layers(resource.Scope{Owner: bounded})[0].Quota(resource.OwnerSummary{Resources: c.count, MonthlyUSD: c.usd}, c.before, c.after)
		if c.refusal == "" {
			require.NoError(t, err, name)
			continue
		}
		require.ErrorContains(t, err, c.refusal, name)
		require.Equal(t, resource.CodeQuota, resource.CodeOf(err))
	}
	require.NoError(t, p.Layers(resource.Scope{Owner: free})[0].Quota(resource.OwnerSummary{Resources: 99, MonthlyUSD: 1e6}, nil, instance(free, "z99.large")))
}

func TestAcceptedChangesStayWithinTheQuota(t *testing.T) {
	p := newPolicy(t)
	total := func(fleet map[int]*resource.Resource, except int) (sum resource.OwnerSummary) {
		for slot, res := range fleet {
			if slot != except {
				sum.Resources++
				if !res.Halted {
					sum.MonthlyUSD += res.Cost.MonthlyUSD
				}
			}
		}
		return sum
	}
	rapid.Check(t, func(t *rapid.T) {
		fleet := map[int]*resource.Resource{}
		for range 30 {
			slot := rapid.IntRange(0, 5).Draw(t, "slot")
			after := instance(bounded, rapid.SampledFrom([]string{"t3.nano", "t3.medium", "t3.large", "t3.xlarge"}).Draw(t, "type"))
			after.Halted = rapid.Bool().Draw(t, "halted")
			before := fleet[slot]
			if err := p.Layers(resource.Scope{Owner: bounded})[0].Quota(total(fleet, slot), before, after); err == nil {
				fleet[slot] = after
			} else if before != nil {
				require.True(t, !after.Halted && (before.Halted || after.Cost.MonthlyUSD > before.Cost.MonthlyUSD), "refused without an increase")
			}
			require.LessOrEqual(t, total(fleet, -1).Resources, 3)
			require.LessOrEqual(t, total(fleet, -1).MonthlyUSD, 100.0)
		}
	})
}

func TestARefusedTypeBlamesTheInputThatAskedForIt(t *testing.T) {
	res := instance(bounded, "t3.mirco")
	res.Inputs = map[string]any{"disks": []any{"a"}, "size": "t3.mirco"}
	var refusal *resource.Error
	require.ErrorAs(t, newPolicy(t).Admit(nil, res, now), &refusal)
	require.Equal(t, "inputs.size", refusal.Field)
}
