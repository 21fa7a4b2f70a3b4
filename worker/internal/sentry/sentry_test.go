package sentry

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/state"
)

type values = map[string]any

const (
	self  = "11111111-1111-1111-1111-111111111111"
	other = "22222222-2222-2222-2222-222222222222"
	ended = "33333333-3333-3333-3333-333333333333"
)

// account is the registry, and a provider that has at most one topic.
type account struct {
	Registry
	state.Store
	topic values
	// taken is set if another resource is creating the topic.
	taken    bool
	reserved []string
	past     work.Past
}

func (*account) State(context.Context, work.Lease) (work.State, error) { return work.State{}, nil }
func (a *account) Past(context.Context, work.Lease) (work.Past, error) { return a.past, nil }

func (*account) Whose(_ context.Context, _ work.Lease, asked work.Question) (work.Answer, error) {
	return work.Answer{Holders: make([][]resource.Holder, len(asked.Mentions))}, nil
}

func (*account) Holders(context.Context, []string, []string) (adoption.Holders, error) {
	return adoption.Holders{ByTag: map[string]string{other: "theirs", ended: ""}}, nil
}

func (a *account) Reserve(_ context.Context, _ work.Lease, keys []string) ([]string, error) {
	if a.taken {
		return keys, nil
	}
	a.reserved = append(a.reserved, keys...)
	return nil, nil
}

func (a *account) Unreserve(_ context.Context, _ work.Lease, key string) error {
	a.reserved = slices.DeleteFunc(a.reserved, func(held string) bool { return held == key })
	return nil
}

func (*account) Catalog(context.Context) (*identity.Catalog, error) {
	topic := identity.Type{Arguments: []string{"name", "tags"}}
	return &identity.Catalog{Types: map[string]identity.Type{"aws_sns_topic": topic}}, nil
}

func (a *account) Look(_ context.Context, lookup identity.Lookup) (values, error) {
	if a.topic["id"] != lookup.ID {
		return nil, nil
	}
	return a.topic, nil
}

func (a *account) sentry(t *testing.T, res *resource.Resource) *Sentry {
	keeper := &state.Keeper{Store: a, Tenure: &lease.Tenure{}, Resource: res}
	require.NoError(t, keeper.Open(t.Context(), nil))
	return &Sentry{
		Memory: NewMemory(), Registry: a, Resource: res, Wanted: res, State: keeper, Blueprint: &blueprint.Blueprint{},
		Run:     &resource.Run{ResourceID: self, Action: resource.Apply},
		Site:    identity.Site{Place: identity.Place{Account: "1", Region: "us-east-1"}, Partition: "aws", Table: identity.Builtin},
		Dialect: &cloud.Dialect{Vendor: resource.VendorNamed("aws")},
	}
}

const topicARN = "arn:aws:sns:us-east-1:1:alerts"

func topicOf(holder string) values {
	tags := values{resource.TagID: holder}
	return values{"id": topicARN, "arn": topicARN, "name": "alerts", "tags": tags, "tags_all": tags}
}

func TestACreateMeetsNothingButItsOwnUnfinishedWork(t *testing.T) {
	forgotten := work.Past{Forgotten: work.Keys{work.Key(topicARN)}}
	for name, c := range map[string]struct {
		account   account
		unsettled bool
		refusal   string
	}{
		"nothing is there":     {},
		"another is making it": {account: account{taken: true}, refusal: "has begun to create aws_sns_topic (alerts)"},
		"made by hand":         {account: account{topic: topicOf("")}, refusal: "is not this resource's"},
		"another's":            {account: account{topic: topicOf(other)}, unsettled: true, refusal: "belongs to another"},
		"left by an attempt":   {account: account{topic: topicOf(self)}, unsettled: true},
		"a copied tag":         {account: account{topic: topicOf(self)}, refusal: "is not this resource's"},
		"forgotten":            {account: account{topic: topicOf(self), past: forgotten}, unsettled: true, refusal: "exists already"},
	} {
		res := &resource.Resource{}
		if c.unsettled {
			res.UnsettledAt = new(time.Now())
		}
		planned := values{"name": "alerts", "tags": nil}
		call := provider.Call{Deed: provider.Create, Type: "aws_sns_topic", Values: planned, Planned: planned, Provider: &c.account}
		err := c.account.sentry(t, res).Guard(t.Context(), call)
		if c.refusal == "" {
			require.NoError(t, err, name)
			require.Len(t, c.account.reserved, 1, name)
			continue
		}
		require.ErrorContains(t, err, c.refusal, name)
		require.Equal(t, resource.CodeExists, resource.CodeOf(err), name)
		require.Empty(t, c.account.reserved, name)
	}
}

func TestASettingPassesToAnotherWithWhatItNames(t *testing.T) {
	s := new(account).sentry(t, &resource.Resource{})
	for holder, want := range map[string][]string{other: {"topic", "policy"}, ended: nil, self: nil, "no id": nil} {
		_, addresses, err := s.Passed(t.Context(), []cloud.Existing{
			{Address: "topic", Attributes: topicOf(holder)},
			{Address: "policy", Attributes: values{"topic": topicARN}},
			{Address: "alarm", Attributes: values{"topic": topicARN, "tags_all": values{resource.TagID: self}}},
		})
		require.NoError(t, err)
		require.Equal(t, want, addresses, holder)
	}
}
