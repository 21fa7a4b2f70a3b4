package terraform

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/sandbox"
	"github.com/rigger/rigger/internal/sandbox/faultproxy"
	"github.com/rigger/rigger/internal/sandbox/sandboxtest"
	"github.com/rigger/rigger/worker/internal/terraform/provider"
)

// Two motos play the two accounts; each rejects the other's keys.
func TestConcurrentRunsKeepToTheirOwnAccounts(t *testing.T) {
	t.Parallel()
	accounts := []*sandbox.AWS{sandboxtest.SharedAWS(t), sandboxtest.NewAWS(t)}
	fixtures := make([]*fixture, 8)
	for i := range fixtures {
		fixtures[i] = newFixture(t, "group")
		fixtures[i].useCloud(accounts[i%2])
	}
	// They share an engine whose cache is cold, and one of them runs the plain way.
	engine := fixtures[0].engine()
	engine.cache = provider.NewCache(t.TempDir())
	fixtures[0].options.Files["empty.tf.json"] = []byte("{}")
	mirror := listing(t, engine.mirror)

	var runs errgroup.Group
	for _, f := range fixtures {
		runs.Go(func() error {
			w, err := engine.Open(t.Context(), f.options)
			if err != nil {
				return err
			}
			defer func() { _ = w.Close() }()
			w.UseCredentials(f.credentials())
			if _, err := w.Plan(t.Context(), PlanOptions{}); err != nil {
				return err
			}
			return w.Apply(t.Context())
		})
	}
	require.NoError(t, runs.Wait())

	for _, f := range fixtures {
		calls := f.proxy.Calls(faultproxy.Any)
		require.NotEmpty(t, calls)
		for _, call := range calls {
			require.Equal(t, f.cloud.AccessKeyID, call.AccessKeyID)
		}
		found, err := f.ec2().DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupNames: []string{f.name}})
		require.NoError(t, err)
		tags := map[string]string{}
		for _, tag := range found.SecurityGroups[0].Tags {
			tags[*tag.Key] = *tag.Value
		}
		require.Equal(t, f.name, tags["rigger:id"], "default tags belong to the run too")
	}
	require.Contains(t, fixtures[0].log(), "warn Running without the fast path, which is slower: empty.tf.json")
	for _, f := range fixtures[1:] {
		require.NotContains(t, f.log(), "without the fast path")
	}
	require.Equal(t, mirror, listing(t, engine.mirror))
}

func listing(t *testing.T, root string) (lines []string) {
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			lines = append(lines, fmt.Sprint(path, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	}))
	return lines
}

func TestApplyUsesTheCredentialsGivenAfterThePlan(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	w := f.open()
	f.plan(w, PlanOptions{})
	planner := w.fast.process
	w.UseCredentials(f.credentials())
	require.False(t, planner.Exited(), "the same keys need no restart")

	w.UseCredentials(aws.Credentials{AccessKeyID: "AKIAOTHER", SecretAccessKey: "other"})
	require.True(t, planner.Exited())
	_ = requireCode(t, w.Apply(t.Context()), CodeInvalidCredentials)

	w.UseCredentials(f.credentials())
	f.plan(w, PlanOptions{})
	require.NoError(t, w.Apply(t.Context()))
}
