package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
)

// Whatever an earlier Rigger made, this one can destroy. scripts/store-database adds a folder.
func TestMainPathAStoredDatabaseMigratesAndItsResourcesAreDestroyed(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob("testdata/stored/*/database.dump")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		folder := filepath.Dir(dump)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			s := storedStack(t, folder)
			web, files := s.get("stored-web"), s.get("stored-files")
			require.Equal(t, []client.Status{client.Ready, client.Ready}, []client.Status{web.Status, files.Status})
			if filepath.Base(folder) == "431cd78" {
				s.manageWhatWasPublished()
			}
			bucketName := files.Outputs["bucket_name"].(string)
			recreateBucket(t, files, bucketName)
			recreateInstance(t, web)

			runs := []*client.Run{s.submit(s.a, action(files.Name, client.Destroy)), s.submit(s.a, action(web.Name, client.Destroy))}
			for _, run := range runs {
				s.await(run, client.RunSucceeded)
			}
			require.Contains(t, s.log(runs[0]), "The state holds everything", "the stored state was read")
			_, err := buckets().GetBucketVersioning(t.Context(), &s3.GetBucketVersioningInput{Bucket: &bucketName})
			require.ErrorContains(t, err, "NoSuchBucket")
			onlyInstance(t, web.ID, ec2types.InstanceStateNameTerminated)
		})
	}
}

// manageWhatWasPublished takes the published, delivered, promoted and adopted resources of a stored database through the
// rest of their lives.
func (s *stack) manageWhatWasPublished() {
	t := s.t
	news, promoted, table := s.get("stored-news"), s.get("stored-news-prod"), s.get("stored-table")
	for _, object := range []struct {
		kind    string
		of      *client.Resource
		account *sandbox.AWS
	}{{"topic", news, servers.AWS}, {"topic", promoted, servers.AWS.Production}, {"table", table, servers.AWS}} {
		_, err := process.Output(t.Context(), process.Spec{
			Path: servers.Tools.Bin("python"), Dir: testdata(t, "stored"),
			Args: []string{"-B", "make.py", object.kind, object.of.Name, resource.TagID + "=" + object.of.ID, resource.TagOwner + "=" + teamA},
			Env: servers.Tools.Env(t.TempDir(), "AWS_ENDPOINT_URL="+servers.AWSEndpoint, "AWS_DEFAULT_REGION="+region,
				"AWS_ACCESS_KEY_ID="+object.account.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+object.account.SecretAccessKey),
		})
		require.NoError(t, err)
	}

	// None of them has had a run since the upgrade. The bucket is not made again yet, so only its stored state can tell whose it is.
	s.offer("intruder", `
resource "aws_s3_bucket_policy" "this" {
  bucket = "`+s.get("stored-files").Outputs["bucket_name"].(string)+`"
  policy = "{}"
}`)
	waiting := s.await(s.submit(s.b, forB("intruder", "stored-intruder", nil)), client.RunWaiting)
	require.Equal(t, teamA, waiting.Approval.Reviews[0].Owner)
	s.as(s.a, "reject", waiting.ID)
	_, err := s.a.Submit(t.Context(), action(table.Name, client.Destroy))
	refused(t, err, http.StatusConflict, client.CodeProtected)

	for _, res := range []*client.Resource{news, promoted, table} {
		require.Empty(t, s.do(action(res.Name, client.PlanOnly)).Plan.Changes, res.Name)
	}
	require.Equal(t, 1, s.do(change(news.Name, "display_name", "Later")).Plan.Change)
	require.Equal(t, []string{"arn"}, s.get(news.Name).Delivered.Keys)
	s.as(s.a, "unprotect", table.Name)
	s.do(action(table.Name, client.Destroy))
	s.do(action(news.Name, client.Destroy))
	s.as(s.admin, "approve", s.await(s.submit(s.a, action(promoted.Name, client.Destroy)), client.RunWaiting).ID, "--yes")
	require.Equal(t, client.Destroyed, s.get(promoted.Name).Status)
}

// storedStack loads a folder's database and Transit key, migrates, and starts Rigger on them.
func storedStack(t *testing.T, folder string) *stack {
	vault, usingVault := newVault(t)
	key, err := os.ReadFile(filepath.Join(folder, "transit-key.txt"))
	require.NoError(t, err)
	require.NoError(t, vault.Call(t.Context(), http.MethodPost, "transit/restore/rigger", map[string]any{"backup": string(key), "force": true}, nil))
	database, err := servers.Postgres.CreateDatabase(t.Context(), "stored_"+strings.ReplaceAll(filepath.Base(folder), ".", "_"))
	require.NoError(t, err)
	run := func(path string, args ...string) string {
		out, err := process.Output(t.Context(), process.Spec{Path: path, Args: args})
		require.NoError(t, err)
		return out
	}
	run(servers.Tools.Bin("pg_restore"), "--exit-on-error", "--dbname", database, filepath.Join(folder, "database.dump"))

	address := freeAddress(t)
	s := &stack{t: t, tokens: map[*client.Client]string{}, url: "http://" + address, adjust: stacked(usingVault, servers.AddEnvironments, func(c *config.Config) { c.Database.URL, c.API.Listen = database, address })}
	file := writeConfig(t, t.TempDir(), servers.Config, s.adjust)
	// As if an apply had been interrupted, which those releases may have left no journal of.
	run(servers.Tools.Bin("psql"), database, "--command",
		`UPDATE resources SET unsettled_at = now() - interval '1 day' WHERE name = 'stored-web'`)
	run(program, "migrate", "--config", file)
	user := func(name, group string) *client.Client {
		token := run(program, "token", "bootstrap", "--config", file, "--user", name, "--group", group)
		c := client.New(s.url, token)
		s.tokens[c] = token
		return c
	}
	s.admin, s.a, s.b = user("admin", "platform"), user("team-a-member", "team-a"), user("team-b-member", "team-b")
	// The upkeep that fell due while the database was stored is not what is being tested.
	run(servers.Tools.Bin("psql"), database, "--command", `UPDATE turns SET due_at = now() + interval '1 minute'`)
	s.worker, s.api = s.startWorker(), s.startAPI()
	return s
}

func recreateBucket(t *testing.T, res *client.Resource, name string) {
	_, err := buckets().CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	require.NoError(t, err)
	_, err = buckets().PutBucketTagging(t.Context(), &s3.PutBucketTaggingInput{
		Bucket: &name, Tagging: &s3types.Tagging{TagSet: []s3types.Tag{{Key: new(resource.TagID), Value: &res.ID}}},
	})
	require.NoError(t, err)
}

// recreateInstance cannot choose the instance's id, so the destroy must find it by its tag, as an interrupted apply's.
func recreateInstance(t *testing.T, res *client.Resource) {
	_, err := cloud().RunInstances(t.Context(), &ec2.RunInstancesInput{
		ImageId: new(res.Outputs["ami"].(string)), InstanceType: ec2types.InstanceTypeT3Micro, MinCount: new(int32(1)), MaxCount: new(int32(1)),
		TagSpecifications: []ec2types.TagSpecification{{
			ResourceType: ec2types.ResourceTypeInstance, Tags: []ec2types.Tag{{Key: new(resource.TagID), Value: &res.ID}},
		}},
	})
	require.NoError(t, err)
}
