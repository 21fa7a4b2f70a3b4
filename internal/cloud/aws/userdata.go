package aws

import (
	"context"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
)

// Mend sees to user data that is not text. The provider reads it into user_data, where no saved plan can hold it, and
// the apply then fails as inconsistent. It reads into user_data_base64 instead if the state has that.
func (c *Client) Mend(
	ctx context.Context, change *tfjson.ResourceChange,
) (values map[string]any, reason string, err error) {
	before := change.Change.Before
	if change.Type != "aws_instance" || !strings.ContainsRune(cloud.Text(before, "user_data"), utf8.RuneError) {
		return nil, "", nil
	}
	id := cloud.Text(before, "id")
	reply, err := c.ec2.DescribeInstanceAttribute(ctx,
		&ec2.DescribeInstanceAttributeInput{InstanceId: &id, Attribute: types.InstanceAttributeNameUserData})
	if err != nil || reply.UserData == nil {
		return nil, "", explain(ctx, err)
	}
	encoded := aws.ToString(reply.UserData.Value)
	data, _ := base64.StdEncoding.DecodeString(encoded)
	if utf8.Valid(data) {
		return nil, "", nil
	}
	reason = "The user data of " + id + " is not text, so the state holds it in base64."
	return map[string]any{"user_data": nil, "user_data_base64": encoded}, reason, nil
}
