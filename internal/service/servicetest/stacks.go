package servicetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
)

// ServiceStack is the manifest of a stack with a network, and a database inside it.
const ServiceStack = `name: service
inputs:
  size: {default: db.t4g.micro}
members:
  network: {blueprint: aws-vpc}
  db:
    blueprint: aws-rds-postgres
    inputs: {instance_class: "${inputs.size}"}
    references: {subnet_ids: network.private_subnet_ids}
outputs:
  host: db.host
`

// StackBundle returns the files of a stack.
func StackBundle(manifest string) map[string][]byte {
	return map[string][]byte{"blueprint.yaml": []byte(manifest)}
}

// PublishStack publishes a manifest with members. It needs WithPublishers.
func PublishStack(t *testing.T, svc *service.Service, manifest string) *resource.BlueprintVersion {
	t.Helper()
	version, err := svc.Catalog.Publish(t.Context(), Publisher, StackBundle(manifest), "", "")
	require.NoError(t, err)
	return version
}
