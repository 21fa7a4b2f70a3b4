package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func TestAnOpenedPortStandsOutInDrift(t *testing.T) {
	var change client.Change
	require.NoError(t, json.Unmarshal([]byte(`{"address": "aws_security_group.this[0]", "type": "aws_security_group", "action": "update",
		"attributes": [{"path": "ingress",
			"before": [{"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["10.0.0.0/8"]},
				{"protocol": "icmp", "from_port": 8, "to_port": -1, "self": true, "description": "ping"}],
			"after": [{"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0", "10.0.0.0/8"]}]}]}`), &change))
	var shown strings.Builder
	(&screen{w: &shown}).changes([]client.Change{change})
	require.Equal(t, `~ aws_security_group.this[0] (update)
    ingress  + TCP port 22 from 0.0.0.0/0 (anywhere)
    ingress  - ICMP type 8 code any from the group's own members, "ping"
`, shown.String())
}

func TestAScheduleOutsideItsHoursSaysThatTheInstanceRunsOn(t *testing.T) {
	now := time.Now().UTC()
	res := &resource.Resource{Name: "web-1", Status: resource.Ready, InstanceType: "t3.micro"}
	require.NoError(t, res.Arrange(resource.Settings{Schedule: &resource.Schedule{
		TimeZone: "UTC", Days: []string{"mon-sun"}, Start: now.Add(2 * time.Hour).Format("15:04"), Stop: now.Add(4 * time.Hour).Format("15:04"),
	}}, now))
	newScript(t).answer("GET /v1/resources/web-1", wire.As[client.Resource](res))
	said := piped(t, "schedule", "web-1").stdout
	require.Contains(t, said, "(in 4h), when it stops.")
	require.Contains(t, said, "To stop it now: rigger stop web-1")
	require.Equal(t, "in 2d12h", relative(new(now.Add(60*time.Hour))))
}
