package request_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/attempt"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

const (
	homeID, networkID, spareID = "123456789012", "333333333333", "444444444444"

	usesDNS = "terraform {\nrequired_providers {\naws = { configuration_aliases = [aws.dns] }\n}\n}\n"
)

var upgradeZone = resource.Request{Name: "zone", Upgrade: true}

// twoAccounts has the blueprint zone, whose alias works in an account that only team-b may use.
func twoAccounts(t *testing.T, adjust ...func(*config.Config)) *st.World {
	w := st.NewWorld(t, append([]func(*config.Config){withModules, func(c *config.Config) {
		c.Accounts["network"] = config.Account{ID: networkID, Role: "narrow"}
		c.Accounts["all-of-network"] = config.Account{ID: networkID, Role: "wide"}
		c.Accounts["spare"] = config.Account{ID: spareID, Role: "spare"}
		c.Defaults.Account, c.Defaults.Regions = "main", []string{"us-east-1", "us-west-2"}
		c.Owners = map[string]config.Guardrails{st.TeamB: {OtherAccounts: []string{"network", "spare"}}}
		c.Providers = map[string]config.Provider{"aws.dns": {Account: "network"}}
	}}, adjust...)...)
	w.Offer("zone", usesDNS, "")
	return w
}

func dnsIn(accountID string) resource.Aliases {
	return resource.Aliases{{Name: "aws.dns", AccountID: accountID, Region: "us-east-1"}}
}

func pointDNS(w *st.World, provider config.Provider) { w.Config.Providers["aws.dns"] = provider }

func planIn(accountID string, action resource.ChangeAction) *resource.Plan {
	return &resource.Plan{Objects: []resource.Object{{
		Address: "aws_route53_record.this", Type: "aws_route53_record", AccountID: accountID, Action: action,
	}}}
}

func TestASecondAccountNeedsAGrant(t *testing.T) {
	network := []string{"network"}
	for name, c := range map[string]struct {
		defaults, owner, environment []string
		allowed                      bool
	}{
		"by default":                   {},
		"to everyone":                  {defaults: network, allowed: true},
		"to everyone but the owner":    {defaults: network, owner: []string{}},
		"to the owner":                 {owner: network, allowed: true},
		"of another account":           {owner: []string{"spare"}},
		"to the environment":           {environment: network, allowed: true},
		"to both":                      {owner: network, environment: network, allowed: true},
		"to the owner, but not there":  {owner: network, environment: []string{}},
		"there, but not to this owner": {owner: []string{"spare"}, environment: network},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoAccounts(t, func(cfg *config.Config) {
				cfg.Defaults.OtherAccounts = c.defaults
				cfg.Owners = map[string]config.Guardrails{st.TeamB: {OtherAccounts: c.owner}}
				cfg.Environments = map[string]config.Environment{"dev": {Guardrails: config.Guardrails{OtherAccounts: c.environment}}}
			})
			asked := st.Made("zone", nil)
			asked.Action, asked.Environment = resource.Apply, "dev"
			require.Equal(t, c.allowed, w.Forecast(st.DevB, asked).Effect != resource.EffectRefused)
			if !c.allowed {
				w.Refuses(st.DevB, asked, resource.CodeDenied, networkID+", where the provider aws.dns works")
				return
			}
			w.Do(st.DevB, asked)
			require.Equal(t, dnsIn(networkID), w.Get("zone").OtherAccounts())
		})
	}
}

func TestAnAliasIsPlacedForItsResourcesEnvironment(t *testing.T) {
	w := twoAccounts(t, func(c *config.Config) { c.Environments = map[string]config.Environment{"dev": {}, "far": {}} })
	pointDNS(w, config.Provider{Environments: map[string]config.ProviderValues{
		"dev": {Account: "spare"}, "far": {Account: "network", Settings: map[string]any{"region": "eu-west-1"}},
	}})
	asked := st.Made("zone", nil)
	w.Refuses(st.DevB, asked, blueprint.CodeInvalid, "aws.dns, which has no region")
	asked.Environment = "far"
	w.Refuses(st.DevB, asked, resource.CodeDenied, `may not use the region "eu-west-1"`)
	asked.Environment = "dev"
	w.Do(st.DevB, asked)
	require.Equal(t, dnsIn(spareID), w.Get("zone").OtherAccounts())
}

func TestAResourceRemembersWhatItsAliasMeant(t *testing.T) {
	w := twoAccounts(t)
	w.Run(st.DevB, st.Made("zone", nil), st.FailsHalfWay, resource.RunFailed)
	pointDNS(w, config.Provider{Account: "spare", Settings: map[string]any{"region": "us-west-2"}})
	w.Do(st.DevB, resource.Request{Name: "zone"})
	w.Offer("zone", usesDNS+"# A later version.", "")

	claimed := w.Claimed(st.DevB, upgradeZone)
	revision, err := claimed.Control.Revision(t.Context(), claimed.Lease, 0)
	require.NoError(t, err)
	require.Equal(t, dnsIn(networkID), revision.Aliases)
	require.Equal(t, []config.Account{w.Config.Accounts["network"]}, revision.OtherAccounts, "the granted role is used")
}

func TestACreateThatMadeNothingFollowsTheSetting(t *testing.T) {
	w := twoAccounts(t)
	w.Run(st.DevB, st.Made("zone", nil), st.FailsPlanning, resource.RunFailed)
	pointDNS(w, config.Provider{Account: "spare"})
	w.Do(st.DevB, st.Made("zone", nil))
	require.Equal(t, dnsIn(spareID), w.Get("zone").OtherAccounts())
}

func TestAnAliasInTheResourcesOwnAccountStaysThere(t *testing.T) {
	for name, recorded := range map[string]bool{"recorded": true, "older than the record": false} {
		t.Run(name, func(t *testing.T) {
			w := twoAccounts(t)
			pointDNS(w, config.Provider{Settings: map[string]any{"region": "us-east-1"}})
			w.Do(st.DevB, st.Made("zone", nil))
			if !recorded {
				w.Edit("zone", func(res *resource.Resource) { res.Aliases, res.UsedAliases = nil, nil })
			}
			pointDNS(w, config.Provider{Account: "network"})
			w.Offer("zone", usesDNS+"# A later version.", "")
			w.Do(st.DevB, upgradeZone)
			require.Equal(t, dnsIn(homeID), w.Get("zone").Aliases)
		})
	}
}

func TestAnAccountIsKeptForAsLongAsObjectsMayBeThere(t *testing.T) {
	w := twoAccounts(t)
	w.Do(st.DevB, st.Made("zone", nil))
	w.Config.Providers["aws.peer"] = config.Provider{Account: "spare"}
	w.Offer("zone", strings.Replace(usesDNS, "aws.dns", "aws.peer", 1), "")
	swept := func() (accounts []string) {
		sites, err := w.Store.Sites(t.Context())
		require.NoError(t, err)
		for _, site := range sites {
			accounts = append(accounts, site.AccountID)
		}
		return accounts
	}

	w.Run(st.DevB, upgradeZone, st.FailsPlanning, resource.RunFailed)
	require.Equal(t, []string{networkID}, w.Get("zone").OtherAccountIDs())
	require.Equal(t, []string{homeID, networkID}, swept())
	idle, err := drift.IdleSites(t.Context(), w.Service)
	require.NoError(t, err)
	require.Len(t, idle[spareID], 2, "an account that is only granted is searched now and then")

	w.Run(st.DevB, upgradeZone, st.FailsHalfWay, resource.RunFailed)
	require.Equal(t, []string{networkID, spareID}, w.Get("zone").OtherAccountIDs())
	require.Equal(t, []string{homeID, networkID, spareID}, swept())

	w.Do(st.DevB, upgradeZone)
	require.Equal(t, []string{spareID}, w.Get("zone").OtherAccountIDs())
}

func TestOnlyAWorkerWithBothAccountsTakesTheRun(t *testing.T) {
	w := twoAccounts(t)
	claims := func(lacking string) bool {
		worker := st.Worker(w.Service)
		maps.DeleteFunc(worker.Accounts, func(_, id string) bool { return id == lacking })
		claim, err := attempt.New(w.Service, new(store.Watcher)).Claim(t.Context(), worker)
		require.NoError(t, err)
		return claim != nil
	}
	_, err := w.Try(st.DevB, st.Made("zone", nil))
	require.NoError(t, err)
	require.False(t, claims(networkID), "the revision asks for it")
	require.False(t, claims(homeID))
	w.Ends(st.Completes, resource.RunSucceeded)

	w.Offer("zone", "# No alias any more.", "")
	_, err = w.Try(st.DevB, upgradeZone)
	require.NoError(t, err)
	require.False(t, claims(networkID), "there are objects to delete there")
	w.Ends(st.Completes, resource.RunSucceeded)

	_, err = w.Try(st.DevB, resource.Request{Action: resource.Destroy, Name: "zone"})
	require.NoError(t, err)
	require.True(t, claims(networkID))
}

func TestTheGateJudgesBothAccounts(t *testing.T) {
	w := twoAccounts(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "afar", Effect: config.EffectReview, Message: "It is in a second account.",
			When: `plan.objects.exists(o, o.account_id in resource.other_accounts && o.action == "update")`,
		}}
	})
	w.Do(st.DevB, st.Made("zone", nil))
	w.Refuses(st.Admin, resource.Request{Action: resource.Apply, Name: "zone", Owner: st.TeamA}, resource.CodeDenied, networkID)

	claimed := w.Claimed(st.DevB, resource.Request{Name: "zone", Description: new("Changed.")})
	judge := func(plan *resource.Plan) (held bool, refusal error) {
		needed, err := claimed.Judge(t.Context(), plan)
		return needed != nil, err
	}
	for account, want := range map[string]bool{"": false, networkID: true} {
		held, err := judge(planIn(account, resource.Update))
		require.NoError(t, err)
		require.Equal(t, want, held)
	}
	_, err := judge(planIn(spareID, resource.Create))
	require.ErrorContains(t, err, "has no provider in", "a worker cannot add an account")
	far := planIn(networkID, resource.Create)
	far.Objects[0].After = map[string]any{"region": "eu-west-1"}
	_, err = judge(far)
	require.ErrorContains(t, err, `may not use the region "eu-west-1"`)

	_, err = judge(planIn(networkID, resource.Create))
	require.NoError(t, err)
	w.Govern(func(c *config.Config) { c.Owners, c.Rules = nil, nil })
	require.ErrorContains(t, claimed.BeginApply(t.Context(), true), "may not use", "the gate is asked again")
	for action, allowed := range map[resource.ChangeAction]bool{
		"": true, resource.Delete: true, resource.Create: false, resource.Update: false, resource.Replace: false,
	} {
		_, err := judge(planIn(networkID, action))
		require.Equal(t, allowed, err == nil, "%q: %v", action, err)
	}
	_, err = judge(&resource.Plan{Actions: []resource.Invocation{{Type: "aws_lambda_invoke"}}})
	require.ErrorContains(t, err, "may not use")
	require.NoError(t, claimed.Abort(t.Context(), nil))
	w.Do(st.DevB, resource.Request{Action: resource.Destroy, Name: "zone"})
}

func TestAnObjectIsIndexedUnderTheAccountThatItIsIn(t *testing.T) {
	w := twoAccounts(t)
	w.KeepStates()
	holder := st.Begin(t, w.Claimed(st.DevB, st.Made("zone", nil)), true)
	// Without an ARN, only its provider tells where the object is.
	require.NoError(t, holder.Control.SaveState(t.Context(), holder.Lease, work.State{Serial: 1, CloudIDs: []string{"jobs"}, Data: []byte(`{
		"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed", "type": "aws_sqs_queue", "name": "this",
		"provider": "provider[\"registry.terraform.io/hashicorp/aws\"].dns",
		"instances": [{"attributes": {"id": "jobs", "name": "jobs", "region": "us-east-1", "tags": {}}}]}]}`)}))

	asker := w.Claimed(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	queue := &identity.Object{Type: "aws_sqs_queue", Values: map[string]any{"id": "jobs", "name": "jobs", "tags": nil}}
	for account, want := range map[string]work.Answer{homeID: {}, networkID: {Held: true, Namesake: "jobs"}} {
		question := work.Question{Found: queue, Planned: queue, Place: identity.Place{Account: account, Region: "us-east-1"}}
		answer, err := asker.Control.Whose(t.Context(), asker.Lease, question)
		require.NoError(t, err)
		require.Equal(t, want, answer, account)
	}
}
