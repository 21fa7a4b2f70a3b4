package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// copyScript returns the step of the manual's workflow.
func copyScript(t *testing.T) string {
	page, err := os.ReadFile("../../docs/developers/copies.md")
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal(firstYAML.FindSubmatch(page)[1], &workflow))
	return workflow.Jobs["copy"].Steps[0].Run
}

var firstYAML = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestACopyForAPullRequestEndsByItself(t *testing.T) {
	const name, secret = "orders-pr-12", "team-a/dev/orders-pr-12"
	issuer, box := sandboxtest.NewIssuer(t), newInbox(t)
	s := newStack(t, servers.AddEnvironments, box.configure, func(c *config.Config) {
		c.OIDC = []config.Workload{{
			Name: "copies", Issuer: issuer.URL, Audience: "rigger", Owner: teamA, Environments: []string{"dev"},
			Claims: map[string][]string{"repository": {"acme/orders"}},
		}}
	})
	ctx := t.Context()
	script := copyScript(t)
	push := func(script string) *client.Resource {
		job := exec.CommandContext(ctx, "sh", "-ec", script)
		job.Env = append(issuer.JobEnvironment(), "RIGGER_URL="+s.url, "COPY="+name, "PATH="+filepath.Dir(program))
		out, err := job.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return s.get(name)
	}

	first := push(strings.Replace(script, "force_destroy=true", "force_destroy=false", 1))
	require.Equal(t, []any{client.Ready, "user:oidc/copies"}, []any{first.Status, first.CreatedBy})
	require.WithinDuration(t, time.Now().Add(72*time.Hour), *first.ExpiresAt, patience)
	require.True(t, inVault(t, secret))
	bucketName, database := first.Outputs["bucket_name"].(string), s.serverOf(name+"-db")
	fill(t, bucketName)

	// Nobody has given the objects up yet, so the expiry deletes nothing at all.
	_, err := s.db.Exec(ctx, `UPDATE resources SET expires_at = now() WHERE name = $1`, name)
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) {
		require.WithinDuration(c, time.Now().Add(24*time.Hour), *s.get(name).ExpiresAt, patience)
	})
	for _, member := range s.get(name).Members {
		require.Equal(t, client.Ready, s.get(member.Name).Status, member.Name)
	}
	require.True(t, inVault(t, secret))
	kept := box.about(s, "expiry")
	require.Equal(t, name+" has expired but was kept", kept[len(kept)-1].Title)
	require.Contains(t, kept[len(kept)-1].Description, "The member bucket failed.")

	second := push(script)
	require.Equal(t, []any{first.ID, true}, []any{second.ID, s.get(name + "-bucket").Inputs["force_destroy"]})
	require.WithinDuration(t, time.Now().Add(72*time.Hour), *second.ExpiresAt, patience)

	s.comeDue(name, "expires_at", client.Destroy)
	require.Len(t, second.Members, 5)
	for _, member := range second.Members {
		require.Equal(t, client.Destroyed, s.get(member.Name).Status, member.Name)
	}
	require.False(t, bucketExists(t, bucketName))
	require.False(t, inVault(t, secret))
	require.Empty(t, s.snapshots(name+"-db"))
	_, err = rds.NewFromConfig(servers.AWS.SDK(region)).DescribeDBInstances(ctx,
		&rds.DescribeDBInstancesInput{DBInstanceIdentifier: &database})
	require.ErrorContains(t, err, "DBInstanceNotFound")
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, name, "").Archived) })
	told := box.about(s, "expiry")[len(kept):]
	require.Len(t, told, 1, "the stack speaks for its members")
	require.Equal(t, name+" has expired and was destroyed", told[0].Title)
	require.Empty(t, box.about(s, "failure"))

	again := push(script)
	require.NotEqual(t, first.ID, again.ID)
	require.Equal(t, first.RepoURL, again.RepoURL)
	require.True(t, inVault(t, secret))
}
