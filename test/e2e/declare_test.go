package e2e

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestADeclaredResourceOnTheMainPath(t *testing.T) {
	s := sharedStack(t)
	ctx, name := t.Context(), "declared"
	desired := client.Desired{
		Region: " US-East-1", Owner: "Team-A", Blueprint: "aws-s3-bucket", TTL: "3 days", Description: new("Assets"), Protected: new(true),
		Inputs: map[string]any{"tags": map[string]any{"Floor": 3}}, Tags: []string{"Shop"}, ManagedBy: "Terraform",
	}
	first, err := s.a.DeclareOver(ctx, name, nil, desired)
	require.NoError(t, err)
	again, err := s.a.Declare(ctx, name, desired)
	require.NoError(t, err)
	require.Equal(t, first.Run.ID, again.Run.ID)
	_, err = s.a.Declare(ctx, name, client.Desired{})
	refused(t, err, http.StatusConflict, client.CodeRunActive)
	s.await(first.Run, client.RunSucceeded)

	made := s.get(name)
	desired.TTL = "72h"
	again, err = s.a.DeclareOver(ctx, name, made, desired)
	require.NoError(t, err)
	require.Nil(t, again.Run)
	require.Equal(t, []any{"terraform", made.ExpiresAt, made.ETag}, []any{again.Resource.ManagedBy, again.Resource.ExpiresAt, again.Resource.ETag})
	_, err = s.b.Declare(ctx, name, desired)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, err = s.a.DeclareOver(ctx, name, nil, desired)
	refused(t, err, http.StatusPreconditionFailed, client.CodeStale)

	byHand, err := s.a.Submit(ctx, change(name, "force_destroy", true))
	require.NoError(t, err)
	require.Contains(t, byHand.Warnings[0].Message, "managed by terraform")
	s.await(byHand.Run, client.RunSucceeded)
	_, err = s.a.DeclareOver(ctx, name, made, desired)
	refused(t, err, http.StatusPreconditionFailed, client.CodeStale)

	bare, err := s.a.Declare(ctx, name, client.Desired{})
	require.NoError(t, err)
	s.await(bare.Run, client.RunSucceeded)
	left := s.get(name)
	require.Equal(t, []any{0, 0, "", true, true, "api"}, []any{len(left.Inputs), len(left.Tags), left.Description, left.ExpiresAt == nil, left.Protected, left.ManagedBy})
}

func TestMainPathAFileIsAppliedInTheOrderOfItsReferences(t *testing.T) {
	s := sharedStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: note", "module/main.tf", `
		variable "text" {}
		variable "secret" {
		  default   = null
		  sensitive = true
		}
		output "text" { value = "${var.text}!" }`))
	file := func(source string) string {
		return filepath.Join(folder(t, "all.yaml", `
- {name: file-user, blueprint: note, region: us-east-1, owner: team-a, references: {text: file-source.text}}
- {name: file-source, blueprint: note, region: us-east-1, owner: team-a, inputs: `+source+`}`), "all.yaml")
	}
	_, stderr, code := s.cli(s.a, "apply", "-f", file("{txet: a}"))
	require.NotZero(t, code)
	require.Contains(t, stderr, "file-source: ")
	require.Contains(t, s.as(s.a, "apply", "-f", file("{text: a}"), "--dry-run"), "once file-source is applied")
	s.as(s.a, "apply", "-f", file("{text: a, secret: s}"))
	require.Equal(t, "a!!", s.get("file-user").Outputs["text"])

	last := s.get("file-source").LastRunID
	s.as(s.a, "apply", "-f", file("{text: a}"))
	require.Equal(t, []any{last, []string{"secret"}}, []any{s.get("file-source").LastRunID, s.get("file-source").SensitiveInputs})
	require.Contains(t, s.as(s.a, "apply", "-f", file("{text: b}"), "--dry-run"), `inputs.text: "a" -> "b"`)
	var results []client.Declared
	require.NoError(t, json.Unmarshal([]byte(s.as(s.a, "apply", "-f", file("{text: b}"), "--json")), &results))
	require.Equal(t, "b!!", results[1].Resource.Outputs["text"])

	require.Regexp(t, `(?s)file-user .*succeeded.*file-source .*succeeded`, s.as(s.a, "destroy", "-f", file("{}")))
	require.Equal(t, client.Destroyed, s.get("file-source").Status)
}
