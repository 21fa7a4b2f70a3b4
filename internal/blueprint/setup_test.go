package blueprint

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyWhatIsCalledCounts(t *testing.T) {
	files := map[string][]byte{
		"main.tf":                   []byte(`module "queue" { source = "./modules/queue" }`),
		"modules/queue/main.tf":     []byte(`resource "aws_sqs_queue" "this" {}`),
		"modules/unused/main.tf":    []byte(`resource "aws_sns_topic" "this" {}`),
		"examples/full/main.tf":     []byte("provider \"aws\" {}\nmodule \"vpc\" { source = \"example/vpc/aws\" }"),
		"examples/full/old.tf.json": []byte("{}"),
		"examples/broken/main.tf":   []byte("resource {"),
	}
	setup, err := ReadSetup(files, "aws")
	require.NoError(t, err)
	require.Equal(t, &Setup{Types: []string{"aws_sqs_queue"}, provider: "aws"}, setup)

	files["modules/queue/provider.tf"] = []byte(`provider "aws" {}`)
	setup, err = ReadSetup(files, "aws")
	require.NoError(t, err)
	require.Contains(t, setup.Obstacle, "configures the provider aws itself")
}
