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
	"github.com/rigger/rigger/internal/sandbox/process"
)

// Whatever an earlier Rigger made, this one can destroy. scripts/store-database adds a folder.
func TestAStoredDatabaseMigratesAndItsResourcesAreDestroyed(t *testing.T) {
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
				_, err := s.a.Submit(t.Context(), action("stored-table", client.Destroy))
				refused(t, err, http.StatusConflict, client.CodeProtected)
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
	s := &stack{t: t, url: "http://" + address, adjust: stacked(usingVault, func(c *config.Config) { c.Database.URL, c.API.Listen = database, address })}
	file := writeConfig(t, t.TempDir(), servers.Config, s.adjust)
	// As if an apply had been interrupted, which those releases may have left no journal of.
	run(servers.Tools.Bin("psql"), database, "--command",
		`UPDATE resources SET unsettled_at = now() - interval '1 day' WHERE name = 'stored-web'`)
	run(program, "migrate", "--config", file)
	s.a = client.New(s.url, run(program, "token", "bootstrap", "--config", file, "--user", "team-a-member", "--group", "team-a"))
	s.admin = s.a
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
