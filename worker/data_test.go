package worker

import (
	"context"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// archive names each copy after its mark.
type archive struct{ bareSession }

func (archive) FinalCopy(_ cloud.Existing, _ bool, mark string) (map[string]any, string) {
	return attributes{"copy": mark}, mark
}

func TestEachDeletionOfADatabaseHasASnapshotNameOfItsOwn(t *testing.T) {
	const state = `{"version": 4, "serial": 7, "resources": [
		{"mode": "managed", "type": "nimbus_db", "name": "this", "instances": [{"attributes": {"id": "shop", "copy": "fixed"}}]}]}`
	j := planning(resource.Destroy, nil)
	j.session = archive{}
	at := func(serial int64) finalCopy {
		j.state.state.Serial = serial
		return j.finalCopies([]cloud.Existing{{Type: "nimbus_db", Attributes: attributes{"id": "shop"}}}, false)[0]
	}
	require.Equal(t, at(7).name, at(7).name, "an approval must still cover the plan")
	require.NotEqual(t, at(7).name, at(8).name)

	written, err := at(7).write([]byte(state))
	require.NoError(t, err)
	read, err := statefile.Read(written)
	require.NoError(t, err)
	require.Equal(t, at(7).name, read.Objects[0].Attributes["copy"])
}

// importing is a workspace whose every plan imports one object, or fails.
type importing struct {
	Workspace
	values attributes
	err    error
}

func (w importing) Plan(_ context.Context, options terraform.PlanOptions) (*terraform.PlanResult, error) {
	change := rawChange(options.Targets[0], tfjson.ActionNoop, w.values, w.values)
	change.Change.Importing = &tfjson.Importing{}
	return &terraform.PlanResult{Raw: &tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{change}}}, w.err
}

func TestRecoveryWaitsForWhatIsStillBeingCreated(t *testing.T) {
	noEndpoint := resource.Errorf(terraform.CodeFailed, "Terraform failed: Invalid template interpolation value: The expression result is null.")
	create := terraform.Create{Type: "nimbus_db", Made: statefile.Made{Address: "nimbus_db.this"}}
	probe := func(workspace importing, since time.Duration) (*tfjson.ResourceChange, error) {
		j := planning(resource.Apply, nil)
		j.workspace, j.attempt.Resource.UnsettledAt = workspace, new(time.Now().Add(-since))
		return j.probe(t.Context(), create, "shop")
	}
	for _, unready := range []importing{{err: noEndpoint}, {values: attributes{"status": "creating"}}} {
		_, err := probe(unready, time.Hour)
		require.Equal(t, codeUnready, resource.CodeOf(err))
		require.False(t, resource.IsFinal(err))
	}
	found, err := probe(importing{values: attributes{"status": "available"}}, time.Hour)
	require.NoError(t, err)
	require.NotNil(t, found)
	_, err = probe(importing{err: noEndpoint}, 24*time.Hour)
	require.True(t, resource.IsFinal(err), "no create takes so long")
}

func TestAnOutputThatHoldsASecretInputIsWithheld(t *testing.T) {
	j := planning(resource.Apply, nil)
	j.runLog, j.attempt.Wanted.SensitiveInputs = &runLog{}, []string{"login"}
	j.runLog.inputs = distinctive(attributes{"user": "postgres", "key": "Project-Falcon\n"})
	outputs := attributes{"arn": "arn:topic:project-falcon", "all": []any{"Project-Falcon"}, "engine": "postgres"}
	require.Equal(t, attributes{"engine": "postgres"}, j.observation(nil, outputs, false).Outputs)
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
	secret := config.Provider{Secrets: map[string]string{"password": "secret/rigger/postgresql#password"}}
	require.ErrorContains(t, refuseSteering(bp, "postgresql", secret), "providers.postgresql.settings.host")
	require.NoError(t, refuseSteering(bp, "postgresql.listed", secret))
	require.NoError(t, refuseSteering(bp, "postgresql", config.Provider{}))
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
		j := planning(resource.Apply, nil, c.change)
		j.blueprint = bp
		require.Equal(t, c.refused, resource.CodeOf(j.refuseWithheld()) == codeWithheld, name)
	}
}
