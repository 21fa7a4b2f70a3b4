package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func opening(name string, port int) client.Request {
	return change(name, "ingress", []any{map[string]any{"from_port": port, "cidr_blocks": []string{"10.0.0.0/8"}}})
}

func TestALostReplyAboutAGroupsRulesFailsNoRun(t *testing.T) {
	s := newStack(t)
	for _, step := range []struct {
		call    string
		request client.Request
	}{
		{"RevokeSecurityGroupEgress", instance("ruled")},
		{"AuthorizeSecurityGroupIngress", opening("ruled", 443)},
		{"RevokeSecurityGroupIngress", opening("ruled", 8443)},
	} {
		lost := s.aws.Inject(faultproxy.Action(step.call), faultproxy.DropReply(), 1)
		run := s.do(step.request)
		require.Equal(t, 1, lost.Hits(), step.call)
		require.Contains(t, s.log(run), "A lost reply may have made the provider repeat its call.", step.call)
	}
	require.True(t, s.do(action("ruled", client.Apply)).Plan.Empty())

	s.aws.Inject(faultproxy.Action("AuthorizeSecurityGroupIngress"),
		faultproxy.AWSError(http.StatusBadRequest, "InvalidPermission.Duplicate", "The rule exists."), faultproxy.Always)
	failed := s.await(s.submit(s.a, opening("ruled", 22)), client.RunFailed)
	require.Equal(t, "already_exists", failed.Error.Code)
	require.Equal(t, 5, failed.Attempt, "a refusal that lasts is not retried for ever")
}
