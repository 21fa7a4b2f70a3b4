package terraform

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/internal/blueprint"
	amazon "github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
	"github.com/rigger/rigger/worker/internal/provider"
)

// assumeRoleIn makes a role in an account of moto's, and returns the keys of a session.
func assumeRoleIn(t *testing.T, moto *sandbox.AWS, account string) aws.Credentials {
	// No user of the account exists to make the role, so moto is told to let the next three calls through unchecked.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.Endpoint+"/moto-api/reset-auth", strings.NewReader("3"))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "text/plain")
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())

	session, err := sts.NewFromConfig(moto.SDK(region)).AssumeRole(t.Context(),
		&sts.AssumeRoleInput{RoleArn: new("arn:aws:iam::" + account + ":role/runs"), RoleSessionName: new("test")})
	require.NoError(t, err)
	issued := session.Credentials
	keys := aws.Credentials{AccessKeyID: *issued.AccessKeyId, SecretAccessKey: *issued.SecretAccessKey, SessionToken: *issued.SessionToken}
	identities := iam.NewFromConfig(actingAs(moto, keys))
	_, err = identities.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("runs"), AssumeRolePolicyDocument: new("{}")})
	require.NoError(t, err)
	_, err = identities.PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{
		RoleName: new("runs"), PolicyName: new("rigger"), PolicyDocument: &vaultiam.ApplyPolicy,
	})
	require.NoError(t, err)
	return keys
}

func TestSlowConcurrentRunsKeepToTheirOwnAccounts(t *testing.T) {
	t.Parallel()
	moto, accounts := sandboxtest.NewAWS(t), []string{"111111111111", "222222222222"}
	keys := []aws.Credentials{assumeRoleIn(t, moto, accounts[0]), assumeRoleIn(t, moto, accounts[1])}
	fixtures := make([]*fixture, 8)
	for i := range fixtures {
		f := newFixture(t, "group")
		f.useCloud(moto)
		f.accountID, f.keys, fixtures[i] = accounts[i%2], keys[i%2], f
	}
	// They share an engine whose cache is cold, and one of them has no fast path.
	engine := fixtures[0].engine()
	engine.cache = provider.NewCache(t.TempDir())
	fixtures[0].options.Files["empty.tf.json"] = []byte("{}")
	mirror := listing(t, engine.mirror)

	var runs errgroup.Group
	for _, f := range fixtures {
		runs.Go(func() error {
			w, err := engine.Open(t.Context(), f.configured())
			if err != nil {
				return err
			}
			defer func() { _ = w.Close() }()
			w.UseCredentials(fixed(f.keys))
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
			require.Equal(t, f.keys.AccessKeyID, call.AccessKeyID)
		}
		found, err := f.ec2().DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupNames: []string{f.name}})
		require.NoError(t, err)
		require.Equal(t, f.accountID, *found.SecurityGroups[0].OwnerId)
		require.Equal(t, "In "+f.accountID, *found.SecurityGroups[0].Description, "the provider's own idea of its account")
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
	planner := w.providers[awsSource].proxy
	reply, err := http.Get(w.keyring.url) //nolint:noctx // The listener is the test's own.
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, http.StatusForbidden, reply.StatusCode, "only the provider has the token")

	w.UseCredentials(fixed(aws.Credentials{AccessKeyID: "AKIAOTHER", SecretAccessKey: "other"}))
	require.False(t, planner.Exited(), "one process serves the run")
	_ = requireCode(t, w.Apply(t.Context()), amazon.CodeRejected)

	w.UseCredentials(fixed(f.keys))
	f.plan(w, PlanOptions{})
	require.NoError(t, w.Apply(t.Context()))
}

func TestARememberedInitHoldsNothingOfItsRun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	w := f.open()
	f.plan(w, PlanOptions{})
	written, known := w.module.inits.Load(w.initKey())
	require.True(t, known)
	for _, content := range written.(map[string][]byte) {
		require.NotContains(t, string(content), w.options.Backend.Address)
		require.NotContains(t, string(content), w.options.Backend.Password)
	}
	require.NoError(t, w.Apply(t.Context()))
	next, err := w.engine.Open(t.Context(), w.options)
	require.NoError(t, err)
	defer func() { require.NoError(t, next.Close()) }()
	next.UseCredentials(fixed(f.keys))
	require.False(t, f.plan(next, PlanOptions{}).Pending, "the next workspace reads the same state")

	next.options.StateProviders = f.state().Providers
	require.True(t, next.restoreInit())
	next.options.StateProviders = append(next.options.StateProviders, awsSource+"-beta")
	require.False(t, next.restoreInit(), "init must install a provider that only the state names")
}

func TestASpareProviderServesOneRun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	first := f.open()
	engine := first.engine
	engine.KeepSpare(t.Context())
	open := func() *Workspace {
		w, err := engine.Open(t.Context(), first.options)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, w.Close()) })
		w.UseCredentials(fixed(f.keys))
		return w
	}
	f.plan(first, PlanOptions{})
	used := first.providers[awsSource].proxy
	require.NoError(t, first.Close())
	require.True(t, used.Exited())
	var spare *Workspace
	require.Eventually(t, func() bool {
		engine.spare.mu.Lock()
		defer engine.spare.mu.Unlock()
		spare = engine.spare.workspace
		return spare != nil
	}, time.Minute, 10*time.Millisecond)
	require.Nil(t, spare.keyring.keys())

	require.Same(t, spare, open())
	engine.spare.mu.Lock()
	require.False(t, engine.spare.expiry.Stop(), "no timer holds on to the run")
	engine.spare.mu.Unlock()
	f.plan(spare, PlanOptions{})
	require.NoError(t, spare.Apply(t.Context()))
	require.NotSame(t, spare, open())
}

func TestWorkspacesShareADriverAndKnownCodeButNoValue(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	first := f.open()
	engine := first.engine
	f.plan(first, PlanOptions{})
	require.NoError(t, first.Close())

	options := first.options
	options.Files = maps.Clone(options.Files)
	options.Files[blueprint.TFVarsFile] = []byte(`name = "another"`)
	next, err := engine.Open(t.Context(), options)
	require.NoError(t, err)
	defer func() { require.NoError(t, next.Close()) }()
	require.Same(t, first.tf, next.tf)
	require.Same(t, first.module, next.module)
	require.NotEqual(t, first.dir, next.dir)
	next.UseCredentials(fixed(f.keys))
	require.Equal(t, "another", f.plan(next, PlanOptions{}).Raw.Variables["name"].Value)

	dead := filepath.Join(engine.linkDir, "of-a-dead-worker")
	require.NoError(t, os.Symlink(first.dir.module(), dead))
	engine.dropDeadLinks()
	require.NoFileExists(t, dead)
	require.FileExists(t, next.tf.link)
}
