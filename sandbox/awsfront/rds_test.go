package awsfront_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"
)

// rds calls an action on the account's one database, and returns the reply.
func (a account) rds(action, parameters string) string {
	body := "Action=" + action + "&Version=2014-10-31&DBInstanceIdentifier=db" + a.mark + "&" + parameters
	request, err := http.NewRequestWithContext(a.Context(), http.MethodPost, a.cloud.Endpoint+"/", strings.NewReader(body))
	require.NoError(a, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	keys, err := a.cloud.SDK("us-east-1").Credentials.Retrieve(a.Context())
	require.NoError(a, err)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	require.NoError(a, v4.NewSigner().SignHTTP(a.Context(), keys, request, hash, "rds", "us-east-1", time.Now()))
	reply, err := http.DefaultClient.Do(request)
	require.NoError(a, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(a, err)
	return string(text)
}

func TestADatabaseKeepsToTheRulesOfRDS(t *testing.T) {
	a := open(t)
	group, err := a.ec2.CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{GroupName: &a.mark, Description: &a.mark})
	require.NoError(t, err)
	create := "Engine=postgres&DBInstanceClass=db.t4g.micro&StorageType=gp3&AllocatedStorage=20&MasterUsername=a" +
		"&MasterUserPassword=long-enough&VpcSecurityGroupIds.VpcSecurityGroupId.1=" + *group.GroupId
	for _, tag := range []string{"Key=a&Tags.Tag.1.Value=b%2Cc", "Key=a%21", "Key=rds%3Aa"} {
		require.Contains(t, a.rds("CreateDBInstance", create+"&Tags.Tag.1."+tag), "InvalidParameterValue", tag)
	}
	require.Contains(t, a.rds("CreateDBInstance", create+"&Iops=3000"), "a storage size less than 400")
	require.Contains(t, a.rds("CreateDBInstance", create+"&Tags.Tag.1.Key=rigger%3Aid&Tags.Tag.1.Value=1"), "CreateDBInstanceResult")

	require.Contains(t, a.rds("ModifyDBInstance", "AllocatedStorage=400&Iops=3000"), "Invalid iops value")
	require.Contains(t, a.rds("ModifyDBInstance", "AllocatedStorage=400&Iops=12000&StorageThroughput=125"), "Invalid storage throughput")
	require.Contains(t, a.rds("ModifyDBInstance", "AllocatedStorage=400&Iops=12000&StorageThroughput=500"), "ModifyDBInstanceResult")

	members, err := a.ec2.DescribeNetworkInterfaces(t.Context(), &ec2.DescribeNetworkInterfacesInput{
		Filters: []types.Filter{{Name: new("group-id"), Values: []string{*group.GroupId}}},
	})
	require.NoError(t, err)
	require.Len(t, members.NetworkInterfaces, 1)
	detach := &ec2.DetachNetworkInterfaceInput{AttachmentId: members.NetworkInterfaces[0].Attachment.AttachmentId}
	require.ErrorContains(t, errorOf(a.ec2.DetachNetworkInterface(t.Context(), detach)), "AuthFailure")
	deletion := &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId}
	require.ErrorContains(t, errorOf(a.ec2.DeleteSecurityGroup(t.Context(), deletion)), "DependencyViolation")

	require.Contains(t, a.rds("DeleteDBInstance", "SkipFinalSnapshot=true"), "DeleteDBInstanceResult")
	a.must(a.ec2.DeleteSecurityGroup(t.Context(), deletion))
}
