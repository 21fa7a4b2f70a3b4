package worker

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/mask"
	"github.com/rigger/rigger/worker/internal/runlog"
	"github.com/rigger/rigger/worker/internal/terraform"
)

func TestAnOutputThatHoldsASecretInputIsWithheld(t *testing.T) {
	p := planning(resource.Apply)
	p.wanted.SensitiveInputs = []string{"login"}
	p.secretInputs = mask.Distinctive(attributes{"user": "postgres", "key": "Project-Falcon\n"})
	outputs := attributes{"arn": "arn:topic:project-falcon", "all": []any{"Project-Falcon"}, "engine": "postgres"}
	require.Equal(t, attributes{"engine": "postgres"}, p.observation(nil, outputs, false).Outputs)
}

func TestAnOutputThatHoldsTheSecretOfARecoveredRevisionIsWithheld(t *testing.T) {
	p := planning(resource.Apply)
	p.wanted.SensitiveInputs = []string{"key"}
	p.blueprint = &blueprint.Blueprint{}
	p.runLog = runlog.New(nil, p.Claim)
	p.keepSecrets(work.Revision{Inputs: attributes{"key": "project-osprey"}}, &terraform.Options{})

	begun := &bench{attempt: p.attempt, wanted: p.wanted, blueprint: p.blueprint}
	begun.keepSecrets(work.Revision{Inputs: attributes{"key": "project-falcon"}}, &terraform.Options{})

	outputs := attributes{"old": "arn:topic:project-falcon", "new": "arn:topic:project-osprey", "engine": "postgres"}
	require.Equal(t, attributes{"engine": "postgres"}, p.observation(nil, outputs, false).Outputs)
}

func TestNoInputSendsAProvidersSecretElsewhere(t *testing.T) {
	bp, err := blueprint.FromFiles(map[string][]byte{
		"blueprint.yaml": []byte("name: role\ninputs:\n  server: {}\n  known: {choices: [a, b]}"),
		"module/main.tf": []byte(`
			variable "server" {}
			variable "known" { type = string }
			locals { host = "${var.server}.example.com" }
			provider "postgresql" { host = local.host }
			provider "postgresql" {
			  alias    = "listed"
			  host     = var.known
			  database = var.server
			}`),
	})
	require.NoError(t, err)
	secret := config.ProviderValues{Secrets: map[string]string{"password": "secret/rigger/postgresql#password"}}
	require.ErrorContains(t, refuseSteering(bp, "postgresql", secret), "providers.postgresql.settings.host")
	require.NoError(t, refuseSteering(bp, "postgresql.listed", secret))
	require.NoError(t, refuseSteering(bp, "postgresql", config.ProviderValues{}))
	secret.Settings = map[string]any{"host": "db.example.com"}
	require.NoError(t, refuseSteering(bp, "postgresql", secret))
}

func TestWhatAnAdoptionWithheldIsNeverWritten(t *testing.T) {
	bp, err := blueprint.Generated("adopted-thing", "aws_instance", map[string]string{"main.tf": `
		resource "aws_instance" "this" {
		  lifecycle { ignore_changes = [user_data] }
		}
		resource "aws_subnet" "this" {}`})
	require.NoError(t, err)
	stoodIn := attributes{"env": []any{attributes{"value": resource.Placeholder}}}
	for name, c := range map[string]struct {
		change  *tfjson.ResourceChange
		refused bool
	}{
		"made again":         {rawChange("aws_ssm_parameter.this", tfjson.ActionCreate, nil, stoodIn), true},
		"written over":       {rawChange("aws_ssm_parameter.this", tfjson.ActionUpdate, attributes{"env": "real"}, stoodIn), true},
		"made without":       {rawChange("aws_instance.this", tfjson.ActionCreate, nil, attributes{}), true},
		"written before":     {rawChange("aws_ssm_parameter.this", tfjson.ActionUpdate, stoodIn, stoodIn), false},
		"changed in place":   {rawChange("aws_instance.this", tfjson.ActionUpdate, attributes{}, attributes{}), false},
		"nothing is secret":  {rawChange("aws_subnet.this", tfjson.ActionCreate, nil, attributes{}), false},
		"given a real value": {rawChange("aws_instance.this", tfjson.ActionCreate, nil, attributes{"user_data": "a"}), false},
	} {
		err := refuseWithheld(otherCloud, bp, []*tfjson.ResourceChange{c.change})
		require.Equal(t, c.refused, resource.CodeOf(err) == codeWithheld, name)
	}
}
