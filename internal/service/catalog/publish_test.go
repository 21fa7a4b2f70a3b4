package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud/aws/awsprice"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestOnlyAPublisherWithATokenOfItsOwnPublishes(t *testing.T) {
	t.Parallel()
	_, err := st.New(t).Catalog.Publish(t.Context(), st.Publisher, st.Bundle("queue", ""), "", "")
	require.ErrorContains(t, err, "Publishing is off")

	svc := st.New(t, st.WithPublishers)
	portal := st.Publisher
	portal.Via, portal.Direct = "rigger", false
	tokenOf := func(caller resource.Caller) resource.Caller {
		issued, err := svc.Tokens.IssueToken(t.Context(), caller, resource.TokenRequest{Name: "publishing"})
		require.NoError(t, err)
		bearer, err := svc.Tokens.Authenticate(t.Context(), issued.Secret)
		require.NoError(t, err)
		return bearer
	}
	admin := st.Admin
	admin.Direct = true
	for _, caller := range []resource.Caller{admin, portal, tokenOf(portal), tokenOf(tokenOf(portal))} {
		_, err := svc.Catalog.Publish(t.Context(), caller, st.Bundle("queue", ""), "", "")
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
		_, err = svc.Catalog.Retire(t.Context(), caller, "queue", "v1")
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	}
	_, err = svc.Catalog.Publish(t.Context(), tokenOf(st.Publisher), st.Bundle("queue", ""), "", "")
	require.NoError(t, err)
	_, err = svc.Catalog.Publish(t.Context(), st.Publisher, st.Bundle("aws-ec2", ""), "", "")
	require.ErrorContains(t, err, "is built in")
	_, err = svc.Catalog.Publish(t.Context(), st.Publisher, st.Bundle("queue", `provider "aws" { access_key = "a" }`), "", "")
	require.ErrorContains(t, err, "Remove access_key")

	audit, err := svc.Store.AuditEntries(t.Context(), store.AuditFilter{Action: "blueprint"}, store.Paging{Limit: 10})
	require.NoError(t, err)
	require.Len(t, audit.Items, 1)
	require.Contains(t, audit.Items[0].Detail, "queue v1 sha256:")
}

func TestVersionsKeepTheirLabelsAndTheirResources(t *testing.T) {
	t.Parallel()
	svc := st.New(t, st.WithPublishers)
	publish := func(module, label, ref string) string {
		version, err := svc.Catalog.Publish(t.Context(), st.Publisher, st.Bundle("queue", module), label, ref)
		if err != nil {
			return err.Error()
		}
		require.True(t, version.Current)
		return version.Label
	}
	// Another process, which is told of nothing.
	other, err := service.New(svc.Config, svc.Store, nil, awsprice.Meters)
	require.NoError(t, err)
	create := func(name string) (string, error) {
		accepted, err := other.Requests.Submit(t.Context(), st.Admin, request.Order{Request: resource.Request{
			Action: resource.Apply, Name: name, Owner: "team-a", Region: "us-east-1", Blueprint: " Queue",
		}})
		if err != nil {
			return "", err
		}
		return accepted.Resource.BlueprintDigest, nil
	}

	require.Equal(t, "v6.6.0", publish("# one", "", "V6.6.0"))
	first, err := create("on-first")
	require.NoError(t, err)
	require.Equal(t, "v6.6.0-2", publish("# two", "", "v6.6.0"))
	require.Equal(t, "v6.6.0-2", publish("# two", "", ""))
	require.Contains(t, publish("# three", "v6.6.0", ""), "Another version has the label")
	require.Contains(t, publish("# three", "a b", ""), "A label has")

	_, err = svc.Catalog.Retire(t.Context(), st.Publisher, "queue", " V6.6.0-2")
	require.NoError(t, err)
	fallen, err := create("after-retiring")
	require.NoError(t, err)
	require.Equal(t, first, fallen)

	retired, err := svc.Catalog.Retire(t.Context(), st.Publisher, "queue", first)
	require.NoError(t, err)
	require.Equal(t, []any{2, []string{"group:default/team-a"}, false}, []any{retired.Resources, retired.Owners, retired.Current})
	_, err = create("too-late")
	require.ErrorContains(t, err, "Every version of queue is retired")
	templates, err := svc.Catalog.Templates(t.Context())
	require.NoError(t, err)
	require.Empty(t, templates)
	require.Equal(t, "v6.6.0", publish("# one", "", ""))
}

func TestTheGateWeighsEveryPricedObject(t *testing.T) {
	t.Parallel()
	database := func(class string) resource.Object {
		return resource.Object{Address: "aws_db_instance.this", Type: "aws_db_instance", Fresh: true, After: map[string]any{"engine": "postgres", "instance_class": class}}
	}
	gateway := resource.Object{Address: "aws_nat_gateway.this", Type: "aws_nat_gateway", Fresh: true, After: map[string]any{}}
	for name, c := range map[string]struct {
		limits  config.Guardrails
		objects []resource.Object
		want    string
	}{
		"unknown class":  {config.Guardrails{ApprovalAboveUSD: 50}, []resource.Object{database("db.x2g.16xlarge")}, "The price of aws_db_instance.this (db.x2g.16xlarge, single-az) is unknown"},
		"dear class":     {config.Guardrails{ApprovalAboveUSD: 50}, []resource.Object{database("db.t3.large")}, "The cost rises to 105.85"},
		"many cheap":     {config.Guardrails{ApprovalAboveUSD: 50}, []resource.Object{gateway, gateway}, "The cost rises to 65.70"},
		"not priced":     {config.Guardrails{ApprovalAboveUSD: 1, MaxMonthlyUSD: 1}, []resource.Object{{Type: "aws_glue_job", After: map[string]any{}}}, ""},
		"no threshold":   {config.Guardrails{}, []resource.Object{database("db.x2g.16xlarge")}, ""},
		"over the quota": {config.Guardrails{MaxMonthlyUSD: 30}, []resource.Object{gateway}, "would bring group:default/team-a to 32.85"},
		"past the quota": {config.Guardrails{MaxMonthlyUSD: 30}, []resource.Object{database("db.x2g.16xlarge")}, "no known price"},
	} {
		t.Run(name, func(t *testing.T) {
			svc := st.New(t, func(cfg *config.Config) { cfg.Defaults = c.limits })
			accepted, err := svc.Requests.Submit(t.Context(), st.Admin, request.Order{Request: resource.Request{
				Action: resource.Apply, Name: "priced", Owner: "team-a", Region: "us-east-1", Blueprint: "aws-vpc",
			}})
			require.NoError(t, err)
			require.NoError(t, svc.Repositories.RepositoryReady(t.Context(), accepted.Resource.ID, accepted.Resource.Repo, "http://127.0.0.1/infra/priced", ""))
			attempt := st.Claimed(t, svc)
			require.NoError(t, attempt.Load(t.Context()))
			switch needed, err := attempt.Judge(t.Context(), &resource.Plan{Add: len(c.objects), Objects: c.objects}); {
			case c.want == "":
				require.NoError(t, err)
				require.Nil(t, needed)
			case needed != nil:
				require.Contains(t, needed.Reasons[0], c.want)
			default:
				require.ErrorContains(t, err, c.want)
			}
		})
	}
}
