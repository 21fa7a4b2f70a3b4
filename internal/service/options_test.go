package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/form"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const liveAccount = "210987654321"

// withProject gives everyone a Google Cloud project, which prod lacks.
func withProject(c *config.Config) {
	c.Accounts["shop"] = config.Account{ID: "shop-dev", Cloud: "gcp"}
	c.Defaults.Regions = []string{"us-east-1", "eu-west-1", "europe-west1"}
}

func environmentsIn(choices resource.Choices) (names []string) {
	for _, environment := range choices.Environments {
		names = append(names, environment.Name)
	}
	return names
}

func TestOptionsAreThoseThatCanSucceed(t *testing.T) {
	w := staged(t, config.Environment{}, withProject, func(c *config.Config) {
		c.Environments["sites"] = config.Environment{Guardrails: config.Guardrails{Blueprints: []string{"aws-s3-*"}}}
	})
	options := func(in form.Inquiry) resource.Choices {
		choices, err := w.Forms.Options(t.Context(), in)
		require.NoError(t, err)
		return choices
	}
	for _, owner := range []string{teamA, ""} {
		google := options(form.Inquiry{Scope: resource.Scope{Owner: owner}, Blueprint: "gcp-storage-bucket"})
		require.Equal(t, []string{"dev"}, environmentsIn(google))
		require.Equal(t, []string{"europe-west1"}, google.Regions)
		require.False(t, google.EnvironmentRequired)
	}
	own := resource.Scope{Owner: teamA}
	require.Equal(t, []string{"dev", "prod"}, environmentsIn(options(form.Inquiry{Scope: own, Blueprint: "aws-ec2"})))

	prod := options(form.Inquiry{Scope: resource.Scope{Owner: teamA, Environment: "prod"}})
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
	w := staged(t, config.Environment{})
	abroad := vm("abroad", "prod", sized("t3.micro"))
	abroad.Region = "eu-west-1"
	for _, request := range []resource.Request{
		vm("lb-dev", "dev", sized("t3.micro")), vm("lb-prod", "prod", sized("t3.micro")),
		vm("common", "", sized("t3.micro")), abroad,
	} {
		w.once(request, resource.RunSucceeded)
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
	require.Equal(t, []string{"lb-prod"}, offered(devA, "prod", ""))
	require.Equal(t, []string{"common", "lb-dev"}, offered(devA, "dev", ""))
	require.Equal(t, []string{"common"}, offered(devA, "dev", "lb-dev"))
	require.Equal(t, []string{"common"}, offered(devB, "", ""))

	w.Config.Owners[teamA] = config.Guardrails{Private: new(true)}
	require.Empty(t, offered(devB, "dev", ""))
}

func TestAPromotionIsOfferedOnlyWhereItCanSucceed(t *testing.T) {
	prod := config.Environment{Guardrails: config.Guardrails{Regions: []string{"eu-west-1", "europe-west1"}}}
	w := staged(t, prod, withProject, withPublishers)
	offer := func(caller resource.Caller, name string) resource.Promotion {
		promotions, err := w.Requests.Promotions(t.Context(), caller, name)
		require.NoError(t, err)
		require.Len(t, promotions, 1)
		return promotions[0]
	}
	w.once(vm("web-dev", "dev", sized("t3.micro")), resource.RunSucceeded)
	require.Empty(t, offer(devA, "web-dev").Denied)
	require.Equal(t, []string{"eu-west-1"}, offer(devA, "web-dev").Regions)
	require.Contains(t, offer(devB, "web-dev").Denied, "may promote it")

	bucket := vm("files-dev", "dev", nil)
	bucket.Blueprint, bucket.Region = "gcp-storage-bucket", "europe-west1"
	w.once(bucket, resource.RunSucceeded)
	require.Contains(t, offer(devA, "files-dev").Denied, "prod has no Google Cloud project")

	w.publish("")
	w.once(queue("jobs-dev", nil), resource.RunSucceeded)
	_, err := w.Catalog.Retire(t.Context(), publisher, "queue", "v1")
	require.NoError(t, err)
	require.Contains(t, offer(devA, "jobs-dev").Denied, "retired version")

	moved := promotion("web-prod", "web-dev", nil)
	moved.Region = "eu-west-1"
	w.once(moved, resource.RunSucceeded)
	require.Equal(t, "web-prod", offer(devA, "web-dev").Target)
	back, err := w.Requests.Promotions(t.Context(), devA, "web-prod")
	require.NoError(t, err)
	require.Empty(t, back)
}

func TestAPromotionSetsTheSiblingsNetworkAndPathAndLeavesInputsOut(t *testing.T) {
	w := staged(t, config.Environment{})
	w.once(vm("lb-dev", "dev", sized("t3.micro")), resource.RunSucceeded)
	w.once(vm("gateway", "prod", sized("t3.micro")), resource.RunSucceeded)
	source := vm("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "key_name": "developers"})
	source.References = map[string]string{"security_group_ids": "lb-dev.security_group_id"}
	w.once(source, resource.RunSucceeded)
	promotions, err := w.Requests.Promotions(t.Context(), devA, "web-dev")
	require.NoError(t, err)
	require.Equal(t, "inputs.security_group_ids", promotions[0].Warnings[0].Field)

	request := promotion("web-prod", "web-dev", map[string]any{"key_name": "operators"})
	request.References = map[string]string{"security_group_ids": "gateway.security_group_id"}
	request.Deliver, request.Without = &resource.Deliver{VaultPath: "prod/web"}, []string{" Key_Name"}
	w.refuses(devA, request, resource.CodeInvalid, "both given and left out")
	request.Inputs = nil
	w.once(request, resource.RunSucceeded)

	w.once(promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	made := w.named("web-prod")
	require.NotContains(t, made.Inputs, "key_name")
	require.Equal(t, request.References, made.References)
	require.Equal(t, "prod/web", made.Deliver.VaultPath)

	w.once(promotion("web-prod", "web-dev", map[string]any{"key_name": nil}), resource.RunSucceeded)
	require.Equal(t, "developers", w.named("web-prod").Inputs["key_name"])
}

func TestAnAdoptionFromAnotherAccountNamesItsEnvironment(t *testing.T) {
	w := staged(t, config.Environment{Owners: []string{teamA}})
	found := &resource.Discovery{
		AccountID: liveAccount, Region: "us-east-1", Blueprint: resource.BucketBlueprint, CloudID: "archive", Name: "archive",
		Tags: map[string]string{}, Inputs: map[string]any{"bucket_name": "archive"},
	}
	require.NoError(t, w.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return tx.ReplaceDiscoveries(t.Context(), nil, []resource.Stock{{Found: []*resource.Discovery{found}}})
	}))
	req := vm("archive", "", nil)
	req.Action, req.CloudID = resource.Adopt, "archive"
	w.refuses(servicetest.Admin, req, resource.CodeInvalid, "Adopt it into the environment prod.")
	req.Environment = "prod"
	draft, err := w.Requests.Try(t.Context(), servicetest.Admin, request.Order{Request: req})
	require.NoError(t, err)
	wanted := draft.Wanted
	require.Equal(t, liveAccount, wanted.AccountID)
	req.Owner, req.Environment = teamB, ""
	w.refuses(servicetest.Admin, req, resource.CodeInvalid, "Choose an owner who uses that account")
}
