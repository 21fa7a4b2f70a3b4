package e2e

import (
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestMainPathResourceInUseIsKept(t *testing.T) {
	s := sharedStack(t)
	const source, user = "refer-source", "refer-user"
	s.do(instance(source))
	group := s.get(source).Outputs["security_group_id"].(string)

	request := instance(user)
	for _, reference := range []string{source, source + ".security_group", "refer-nothing.arn", user + ".arn"} {
		request.References = map[string]string{"security_group_ids": reference}
		_, err := s.a.Submit(t.Context(), request)
		require.Equal(t, "references.security_group_ids", refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Field)
	}
	request.References = map[string]string{"security_group_ids": " Refer-Source.security_group_id"}
	request.Inputs["create_security_group"] = false
	creating := s.submit(s.a, request)
	inUse := func() {
		for _, a := range []client.Action{client.Destroy, client.Release} {
			_, err := s.a.Submit(t.Context(), action(source, a))
			require.Contains(t, refused(t, err, http.StatusConflict, client.CodeInUse).Message, user)
		}
	}
	inUse()
	s.await(creating, client.RunSucceeded)
	inUse()
	res := s.get(user)
	require.Equal(t, []string{source}, res.DependsOn)
	require.Equal(t, group, *onlyInstance(t, res.ID, types.InstanceStateNameRunning).SecurityGroups[0].GroupId)
	require.Regexp(t, `dependsOn:\s+- "resource:default/`+source+`"`, repoFile(t, user, "catalog-info.yaml"))

	s.do(action(user, client.Destroy))
	_, err := cloud().DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupIds: []string{group}})
	require.NoError(t, err)
	_, err = s.a.Validate(t.Context(), action(source, client.Destroy))
	require.NoError(t, err)
}

func TestMainPathProtectedResourceIsKept(t *testing.T) {
	box := newInbox(t)
	s := newStack(t, box.configure)
	const name = "protect-db"
	protect := func(on bool) client.Request {
		return client.Request{Action: client.Apply, Name: name, Protected: &on}
	}
	s.do(instance(name))
	res := s.get(name)
	terminable := func() bool {
		reply, err := cloud().DescribeInstanceAttribute(t.Context(), &ec2.DescribeInstanceAttributeInput{
			InstanceId: new(res.Outputs["instance_id"].(string)), Attribute: types.InstanceAttributeNameDisableApiTermination,
		})
		require.NoError(t, err)
		return !*reply.DisableApiTermination.Value
	}
	s.do(protect(true))
	require.False(t, terminable())

	_, err := s.admin.Submit(t.Context(), action(name, client.Destroy))
	refused(t, err, http.StatusConflict, client.CodeProtected)

	// Not even when the same request confirms the replacement, upgrades and lifts the protection.
	replace := change(name, "user_data", "#!/bin/sh")
	replace.AllowReplace, replace.Upgrade, replace.Protected = true, true, new(false)
	require.Equal(t, client.CodeProtected, s.await(s.submit(s.a, replace), client.RunFailed).Error.Code)
	require.True(t, s.get(name).Protected)

	_, err = s.db.Exec(t.Context(), `UPDATE resources SET expires_at = now()`)
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, box.about(s, "expiry")) })
	require.Equal(t, name+" has expired but was kept", box.about(s, "expiry")[0].Title)

	lifted := s.do(protect(false))
	require.True(t, terminable())
	onlyInstance(t, res.ID, types.InstanceStateNameRunning)
	entries, err := client.Collect(s.admin.Audit(t.Context(), client.AuditFilter{Resource: name, Action: "request.apply"}))
	require.NoError(t, err)
	require.Equal(t, []string{lifted.ID, "user:default/team-a-member"}, []string{entries[0].RunID, entries[0].Actor})
	require.Contains(t, entries[0].Detail, "protection lifted")
	_, err = s.a.Validate(t.Context(), action(name, client.Destroy))
	require.NoError(t, err)
}
