package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/integrations/harness"
)

// Each step that applies is followed by a second plan, which must be empty.
func TestAcceptance(t *testing.T) {
	s := harness.Start(t, "", "--hurry")
	s.PublishNote(t)
	s.PublishPair(t)
	t.Setenv("RIGGER_URL", s.URL)
	t.Setenv("RIGGER_TOKEN", s.Tokens["team-a"])
	for program, host := range map[string]string{"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"} {
		t.Run(program, func(t *testing.T) {
			t.Setenv("TF_ACC_TERRAFORM_PATH", harness.Tool("bin/"+program))
			t.Setenv("TF_ACC_PROVIDER_HOST", host)
			t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")
			for name, steps := range map[string]func(*testing.T, *harness.Sandbox) []resource.TestStep{"example": example, "secrets": secretsAndReferences, "review": review, "stack": stack} {
				t.Run(name, func(t *testing.T) {
					resource.UnitTest(t, resource.TestCase{
						ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"rigger": providerserver.NewProtocol6WithError(newProvider())},
						Steps:                    steps(t, s),
					})
					left, err := client.Collect(s.Admin.Resources(t.Context(), client.ResourceFilter{}))
					require.NoError(t, err)
					require.Empty(t, left)
				})
			}
		})
	}
}

func saying(text string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + strings.ReplaceAll(text, " ", `\s+`))
}

func planned(action plancheck.ResourceActionType, address string) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(address, action)}}
}

func example(t *testing.T, s *harness.Sandbox) []resource.TestStep {
	const web = "rigger_resource.web"
	config := harness.Example(t, "integrations/terraform/examples/resources/rigger_resource/resource.tf")
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(config) }
	inAWS := func(want string) resource.TestCheckFunc {
		return func(*terraform.State) error {
			require.Equal(t, []string{want, "terraform"}, []string{s.Instances(t, s.Get(t, "shop-web")), s.Get(t, "shop-web").ManagedBy})
			return nil
		}
	}
	return []resource.TestStep{
		{Config: with("disk_size_gb", "disk_size"), PlanOnly: true, ExpectError: saying(`has no input "disk_size"`)},
		{Config: with("eu-west-1", "eu-north-1"), PlanOnly: true, ExpectError: saying("may not use the region")},
		{Config: with("team-a", "team-b"), PlanOnly: true, ExpectError: saying("Only group:default/team-b")},
		{Config: config, Check: resource.ComposeTestCheckFunc(inAWS("t3.micro running"), resource.TestMatchOutput("address", regexp.MustCompile(`^\d+\.`)))},
		{Config: with(`"t3.micro"`, `" T3.Micro"`, "team-a", "group:default/Team-A", "eu-west-1", "EU-West-1", "20", `"20"`), PlanOnly: true},
		{Config: config, ResourceName: web, ImportState: true, ImportStateId: "shop-web", ImportStateVerify: true},
		{Config: with("t3.micro", "T3.Small"), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate, web), Check: inAWS("t3.small running")},
		{
			PreConfig: func() {
				s.Do(t, client.Request{Action: client.Apply, Name: "shop-web", Description: new("By hand"), Inputs: map[string]any{"instance_type": "t3.medium"}})
			},
			Config: with("t3.micro", "T3.Small"), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate, web), Check: inAWS("t3.small running"),
		},
	}
}

func secretsAndReferences(t *testing.T, s *harness.Sandbox) []resource.TestStep {
	config := func(password, region string) string {
		return fmt.Sprintf(`
			resource "rigger_resource" "source" {
			  name             = "Note-Source"
			  blueprint        = data.rigger_blueprint.note.name
			  region           = "us-east-1"
			  owner            = "team-a"
			  ttl              = "3 days"
			  tags             = ["Shop"]
			  inputs           = { text = data.rigger_blueprint.note.variables[0].name }
			  sensitive_inputs = { password = %q }
			}
			ephemeral "rigger_secrets" "source" { name = rigger_resource.source.id }
			resource "rigger_resource" "user" {
			  name                     = "note-user"
			  blueprint                = "note"
			  region                   = %q
			  owner                    = "team-a"
			  references               = { text = "${rigger_resource.source.name}.text" }
			  sensitive_inputs         = { password = ephemeral.rigger_secrets.source.outputs.login }
			  sensitive_inputs_version = 1
			}
			data "rigger_blueprint" "note" { name = "note" }
			data "rigger_resource" "user" { name = rigger_resource.user.id }`, password, region)
	}
	logins := func(source, user string) resource.TestCheckFunc {
		return func(state *terraform.State) error {
			require.NotContains(t, state.String(), "hush")
			for name, want := range map[string]string{"note-source": source, "note-user": user} {
				found, err := s.Team.Secrets(t.Context(), name)
				require.NoError(t, err)
				require.Equal(t, want, found["login"])
			}
			return resource.TestCheckResourceAttr("data.rigger_resource.user", "outputs.text", "text")(state)
		}
	}
	steps := []resource.TestStep{
		{Config: config("hush-1", "us-east-1"), Check: logins("user:hush-1", "user:user:hush-1")},
		{Config: config("hush-2", "us-east-1"), Check: logins("user:hush-2", "user:user:hush-1")},
		{Config: config("hush-2", "eu-west-1"), ConfigPlanChecks: planned(plancheck.ResourceActionReplace, "rigger_resource.user"), Check: logins("user:hush-2", "user:user:hush-2")},
		{
			PreConfig: func() { s.Do(t, client.Request{Action: client.Destroy, Name: "note-user"}) },
			Config:    config("hush-2", "eu-west-1"), ConfigPlanChecks: planned(plancheck.ResourceActionCreate, "rigger_resource.user"),
		},
	}
	// OpenTofu lists the opening of an ephemeral resource in its plan, which the test library takes for a change.
	for i := range steps {
		steps[i].ExpectNonEmptyPlan = strings.Contains(t.Name(), "tofu")
		steps[i].ConfigPlanChecks.PostApplyPostRefresh = slices.Concat(
			planned(plancheck.ResourceActionNoop, "rigger_resource.source").PreApply, planned(plancheck.ResourceActionNoop, "rigger_resource.user").PreApply)
	}
	return steps
}

func review(t *testing.T, s *harness.Sandbox) []resource.TestStep {
	config := func(limit string) string {
		return `resource "rigger_resource" "held" {
			  name        = "held"
			  blueprint   = "note"
			  region      = "us-east-1"
			  owner       = "team-a"
			  environment = "prod"
			  timeouts { create = "` + limit + `" }
			}`
	}
	var waiting string
	return []resource.TestStep{
		{Config: config("15s"), ExpectError: saying("waits for a review by group:default/platform.*rigger approve")},
		{
			PreConfig: func() { waiting = s.Get(t, "held").ActiveRunID; go s.Approve(t, "held") },
			Config:    config("5m"),
			Check: func(*terraform.State) error {
				require.Equal(t, waiting, s.Get(t, "held").LastRunID)
				return nil
			},
		},
		{PreConfig: func() { go s.Approve(t, "held") }, Config: config("5m"), Destroy: true},
	}
}

func stack(t *testing.T, s *harness.Sandbox) []resource.TestStep {
	const pair = "rigger_resource.pair"
	config := func(text string) string {
		return fmt.Sprintf(`
			resource "rigger_resource" "pair" {
			  name      = "pair"
			  blueprint = "pair"
			  region    = "us-east-1"
			  owner     = "team-a"
			  inputs    = { text = %q }
			}`, text)
	}
	says := func(text string) resource.TestCheckFunc {
		return func(state *terraform.State) error {
			require.Equal(t, text, s.Get(t, "pair-app").Outputs["text"])
			return resource.TestCheckResourceAttr(pair, "outputs.text", text)(state)
		}
	}
	return []resource.TestStep{
		{Config: strings.Replace(config("first"), "text", "txet", 1), PlanOnly: true, ExpectError: saying(`has no input "txet"`)},
		{Config: config("first"), Check: says("first")},
		{Config: config("first"), ResourceName: pair, ImportState: true, ImportStateId: "pair", ImportStateVerify: true},
		{Config: config("second"), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate, pair), Check: says("second")},
		{
			Config:           strings.Replace(config("second"), "us-east-1", "eu-west-1", 1),
			ConfigPlanChecks: planned(plancheck.ResourceActionReplace, pair), Check: says("second"),
		},
	}
}
