package form_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/form"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func TestRefreshedPricesReachResourcesAndForms(t *testing.T) {
	ctx, svc := t.Context(), st.New(t)
	st.Queue(t, svc, "web-1", "team-a")
	require.NoError(t, st.Begin(t, st.Claimed(t, svc), true).Succeed(ctx, work.Result{}))
	require.NoError(t, svc.Ledger.SavePrices(ctx, "us-east-1", map[string]float64{"t3.micro": 0.1}))
	res, err := svc.Ledger.Resource(ctx, "web-1")
	require.NoError(t, err)
	require.Equal(t, &resource.Cost{MonthlyUSD: 73}, res.Cost)
	choices, err := svc.Forms.Choices(ctx, res.Scope(), "eu-west-1")
	require.NoError(t, err)
	require.Contains(t, choices.InstanceTypes, resource.InstanceType{Name: "t3.micro", Cost: &resource.Cost{MonthlyUSD: 73, Approximate: true}})
}

const liveAccount = "210987654321"

// withProject gives everyone a Google Cloud project, which prod lacks.
func withProject(c *config.Config) {
	c.Accounts["shop"] = config.Account{ID: "shop-dev", Cloud: "gcp", Role: "rigger"}
	c.Defaults.Regions = []string{"us-east-1", "eu-west-1", "europe-west1"}
}

func environmentsIn(choices resource.Choices) (names []string) {
	for _, environment := range choices.Environments {
		names = append(names, environment.Name)
	}
	return names
}

func TestOptionsAreThoseThatCanSucceed(t *testing.T) {
	w := st.Staged(t, config.Environment{}, withProject, func(c *config.Config) {
		c.Environments["sites"] = config.Environment{Guardrails: config.Guardrails{Blueprints: []string{"aws-s3-*"}}}
	})
	options := func(in form.Inquiry) resource.Choices {
		choices, err := w.Forms.Options(t.Context(), in)
		require.NoError(t, err)
		return choices
	}
	for _, owner := range []string{st.TeamA, ""} {
		google := options(form.Inquiry{Scope: resource.Scope{Owner: owner}, Blueprint: "gcp-storage-bucket"})
		require.Equal(t, []string{"dev"}, environmentsIn(google))
		require.Equal(t, []string{"europe-west1"}, google.Regions)
		require.False(t, google.EnvironmentRequired)
	}
	own := resource.Scope{Owner: st.TeamA}
	require.Equal(t, []string{"dev", "prod"}, environmentsIn(options(form.Inquiry{Scope: own, Blueprint: "aws-ec2"})))

	prod := options(form.Inquiry{Scope: resource.Scope{Owner: st.TeamA, Environment: "prod"}})
	require.Equal(t, []string{"us-east-1", "eu-west-1"}, prod.Regions)
	require.Contains(t, prod.Blueprints, "aws-ec2")
	require.NotContains(t, prod.Blueprints, "gcp-storage-bucket")

	adoption := options(form.Inquiry{Scope: own, AccountID: liveAccount, Region: "us-east-1"})
	require.Equal(t, []string{"prod"}, environmentsIn(adoption))
	require.True(t, adoption.EnvironmentRequired)
	adoption = options(form.Inquiry{Scope: own, AccountID: "123456789012", Region: "us-east-1"})
	require.Equal(t, []string{"dev", "sites"}, environmentsIn(adoption))
	require.False(t, adoption.EnvironmentRequired)
}

func TestAPickerOffersOnlyWhatIsInTheSamePlace(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	abroad := st.VM("abroad", "prod", st.Sized("t3.micro"))
	abroad.Region = "eu-west-1"
	for _, request := range []resource.Request{
		st.VM("lb-dev", "dev", st.Sized("t3.micro")), st.VM("lb-prod", "prod", st.Sized("t3.micro")),
		st.VM("common", "", st.Sized("t3.micro")), abroad,
	} {
		w.Once(request, resource.RunSucceeded)
	}
	offered := func(caller resource.Caller, environment, user string) (names []string) {
		in := form.Inquiry{Scope: resource.Scope{Owner: caller.Groups[0], Environment: environment}, Region: "us-east-1"}
		referents, err := w.Forms.Referents(t.Context(), caller, "aws-ec2.security_group_id", in, user)
		require.NoError(t, err)
		for _, referent := range referents {
			require.Equal(t, referent.Resource+".security_group_id", referent.Reference)
			names = append(names, referent.Resource)
		}
		return names
	}
	require.Equal(t, []string{"lb-prod"}, offered(st.DevA, "prod", ""))
	require.Equal(t, []string{"common", "lb-dev"}, offered(st.DevA, "dev", ""))
	require.Equal(t, []string{"common"}, offered(st.DevA, "dev", "lb-dev"))
	require.Equal(t, []string{"common"}, offered(st.DevB, "", ""))

	w.Config.Owners[st.TeamA] = config.Guardrails{Private: new(true)}
	require.Empty(t, offered(st.DevB, "dev", ""))
}

func TestAPromotionIsOfferedOnlyWhereItCanSucceed(t *testing.T) {
	prod := config.Environment{Guardrails: config.Guardrails{Regions: []string{"eu-west-1", "europe-west1"}}}
	w := st.Staged(t, prod, withProject, st.WithPublishers)
	offer := func(caller resource.Caller, name string) resource.Promotion {
		promotions, err := w.Requests.Promotions(t.Context(), caller, name)
		require.NoError(t, err)
		require.Len(t, promotions, 1)
		return promotions[0]
	}
	w.Once(st.VM("web-dev", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	require.Empty(t, offer(st.DevA, "web-dev").Denied)
	require.Equal(t, []string{"eu-west-1"}, offer(st.DevA, "web-dev").Regions)
	require.Contains(t, offer(st.DevB, "web-dev").Denied, "may promote it")

	bucket := st.VM("files-dev", "dev", nil)
	bucket.Blueprint, bucket.Region = "gcp-storage-bucket", "europe-west1"
	w.Once(bucket, resource.RunSucceeded)
	require.Contains(t, offer(st.DevA, "files-dev").Denied, "prod has no Google Cloud project")

	w.Publish("")
	w.Once(st.OnQueue("jobs-dev", nil), resource.RunSucceeded)
	_, err := w.Catalog.Retire(t.Context(), st.Publisher, "queue", "v1")
	require.NoError(t, err)
	require.Contains(t, offer(st.DevA, "jobs-dev").Denied, "retired version")

	moved := st.Promotion("web-prod", "web-dev", nil)
	moved.Region = "eu-west-1"
	w.Once(moved, resource.RunSucceeded)
	require.Equal(t, "web-prod", offer(st.DevA, "web-dev").Target)
	back, err := w.Requests.Promotions(t.Context(), st.DevA, "web-prod")
	require.NoError(t, err)
	require.Empty(t, back)
}

func TestAPromotionSetsTheSiblingsNetworkAndPathAndLeavesInputsOut(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	w.Once(st.VM("lb-dev", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	w.Once(st.VM("gateway", "prod", st.Sized("t3.micro")), resource.RunSucceeded)
	source := st.VM("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "key_name": "developers"})
	source.References = map[string]string{"security_group_ids": "lb-dev.security_group_id"}
	w.Once(source, resource.RunSucceeded)
	promotions, err := w.Requests.Promotions(t.Context(), st.DevA, "web-dev")
	require.NoError(t, err)
	require.Equal(t, "inputs.security_group_ids", promotions[0].Warnings[0].Field)

	request := st.Promotion("web-prod", "web-dev", map[string]any{"key_name": "operators"})
	request.References = map[string]string{"security_group_ids": "gateway.security_group_id"}
	request.Deliver, request.Without = &resource.Deliver{VaultPath: "prod/web"}, []string{" Key_Name"}
	w.Refuses(st.DevA, request, resource.CodeInvalid, "both given and left out")
	request.Inputs = nil
	w.Once(request, resource.RunSucceeded)

	w.Once(st.Promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	made := w.Get("web-prod")
	require.NotContains(t, made.Inputs, "key_name")
	require.Equal(t, request.References, made.References)
	require.Equal(t, "prod/web", made.Deliver.VaultPath)

	w.Once(st.Promotion("web-prod", "web-dev", map[string]any{"key_name": nil}), resource.RunSucceeded)
	require.Equal(t, "developers", w.Get("web-prod").Inputs["key_name"])
}

func TestAnAdoptionFromAnotherAccountNamesItsEnvironment(t *testing.T) {
	w := st.Staged(t, config.Environment{Owners: []string{st.TeamA}})
	found := &resource.Discovery{
		AccountID: liveAccount, Region: "us-east-1", Blueprint: resource.BucketBlueprint, CloudID: "archive", Name: "archive",
		Tags: map[string]string{}, Inputs: map[string]any{"bucket_name": "archive"},
	}
	require.NoError(t, w.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return tx.ReplaceDiscoveries(t.Context(), nil, []resource.Stock{{Found: []*resource.Discovery{found}}})
	}))
	req := st.VM("archive", "", nil)
	req.Action, req.CloudID = resource.Adopt, "archive"
	w.Refuses(st.Admin, req, resource.CodeInvalid, "Adopt it into the environment prod.")
	req.Environment = "prod"
	draft, err := w.Requests.Try(t.Context(), st.Admin, request.Order{Request: req})
	require.NoError(t, err)
	wanted := draft.Wanted
	require.Equal(t, liveAccount, wanted.AccountID)
	req.Owner, req.Environment = st.TeamB, ""
	w.Refuses(st.Admin, req, resource.CodeInvalid, "Choose an owner who uses that account")
}
