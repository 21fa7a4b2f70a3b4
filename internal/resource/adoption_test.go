package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAdoptionIsOfOneKindAndKeepsItsIDs(t *testing.T) {
	typed, err := Request{Action: "Adopt", Name: "a", Type: " AWS_IAM_Role ", CloudID: " ShopWorker\n"}.Normalize()
	require.NoError(t, err)
	require.Equal(t, []string{"aws_iam_role", "ShopWorker"}, []string{typed.Type, typed.CloudID})
	imported, err := Request{Action: Adopt, Name: "a", Imports: map[string]string{" aws_iam_role.This ": "Shop "}}.Normalize()
	require.NoError(t, err)
	require.Equal(t, map[string]string{"aws_iam_role.This": "Shop"}, imported.Adoption().Imports)

	for want, request := range map[string]Request{
		"no other action":    {Action: Apply, State: []byte("{}")},
		"needs a cloud_id":   {Action: Adopt, State: []byte("null")},
		"takes no cloud_id":  {Action: Adopt, CloudID: "x", State: []byte("{}")},
		"one Terraform type": {Action: Adopt, CloudID: "x", Type: "all"},
		"go with a type":     {Action: Adopt, CloudID: "x", LeaveOut: []string{"y"}},
		"one import id":      {Action: Adopt, Imports: map[string]string{"a.b": "1", "a.b ": "2"}},
	} {
		request.Name = "a"
		_, err := request.Normalize()
		require.ErrorContains(t, err, want)
	}
}
