package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// sweepRegion is one that other tests leave empty, so that a sweep has little to list.
const sweepRegion = "eu-west-1"

// sweepNow has a sweep made at once, and waits until it has ended and every run with it.
func (s *stack) sweepNow() {
	s.t.Helper()
	// A worker sweeps one pass after another, so the second turn is taken only when the first pass has ended.
	for range 2 {
		_, err := s.db.Exec(s.t.Context(), `DELETE FROM turns WHERE task = 'sweep'`)
		require.NoError(s.t, err)
		s.until(`SELECT EXISTS (SELECT FROM turns WHERE task = 'sweep')`)
	}
	s.until(`SELECT NOT EXISTS (SELECT FROM runs WHERE finished_at IS NULL)`)
}

func (s *stack) until(query string) {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) {
		var holds bool
		require.NoError(c, s.db.QueryRow(s.t.Context(), query).Scan(&holds))
		require.True(c, holds, query)
	})
}

// ownRuns lists, oldest first, the runs that the search for drift started, as "action status".
func (s *stack) ownRuns(name string) (runs []string) {
	history, err := client.Collect(s.a.RunsOf(s.t.Context(), name))
	require.NoError(s.t, err)
	for _, run := range history {
		if run.Via == "drift" {
			runs = append([]string{string(run.Action) + " " + string(run.Status)}, runs...)
		}
	}
	return runs
}

func TestSweepPlansOnlySuspects(t *testing.T) {
	box := newInbox(t)
	s := newStack(t, box.configure, func(c *config.Config) {
		c.Upkeep.SweepInterval, c.AWS.IgnoreTags = 3*time.Second, []string{"policy:*"}
	})
	const name, checked = "sweep-web", "check succeeded"
	web, store := instance(name), bucket("sweep-store")
	web.Region, store.Region, web.Ignore = sweepRegion, sweepRegion, []string{tagAttribute("Patched")}
	web.Inputs["ingress"] = []any{map[string]any{"from_port": 443, "cidr_blocks": []any{"10.0.0.0/8", "192.168.0.0/16"}, "self": true}}
	s.do(store)
	s.do(web)
	aws := consoleOf(t, s.get(name))
	aws.tag("policy:cost-centre", "42")
	aws.tag("Patched", "monday")
	s.sweepNow()
	require.Empty(t, s.ownRuns(name))

	aws.stop()
	s.sweepNow()
	require.Equal(t, map[string][2]any{powerAttribute: {"running", "stopped"}}, fromTo(s.get(name).Drift))
	s.sweepNow()
	require.Equal(t, []string{checked}, s.ownRuns(name), "known drift is not planned again")
	aws.start()
	s.sweepNow()
	require.Equal(t, client.DriftNone, s.get(name).Drift.Status)

	_, err := s.a.Configure(t.Context(), name, client.Settings{AutoRevert: new(true)})
	require.NoError(t, err)
	aws.open(22)
	s.sweepNow()
	require.Equal(t, []int32{443}, aws.openPorts())
	require.Equal(t, []string{checked, checked, checked, "apply succeeded"}, s.ownRuns(name))
	require.Contains(t, box.about(s, "drift")[1].Description, "Rigger is reverting it")

	denial := s.aws.Inject(faultproxy.Action("DeleteTags"), faultproxy.AWSError(http.StatusForbidden, "UnauthorizedOperation", "Denied."), faultproxy.Always)
	aws.tag("Team", "data")
	s.sweepNow()
	require.Equal(t, client.DriftFound, s.checkDrift(name).Status)
	s.sweepNow()
	require.Equal(t, []string{checked, "apply failed"}, s.ownRuns(name)[4:], "a failed revert is not repeated")
	denial.Remove()
	s.settleDrift(name, "revert")

	aws.terminate()
	s.sweepNow()
	require.Equal(t, client.DriftMissing, s.get(name).Drift.Status)
	require.Equal(t, []string{checked}, s.ownRuns(name)[6:], "what is gone is not made again unasked")
	require.Len(t, box.about(s, "drift"), 4)
	require.Empty(t, s.ownRuns(store.Name))
}

func TestScheduledCheckFindsWhatTheSweepCannot(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Upkeep.CheckInterval = 4 * time.Second })
	request := bucket("drift-scheduled")
	request.Inputs = map[string]any{"versioning": true}
	s.do(request)
	_, err := buckets().PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket:                  new(s.get(request.Name).Outputs["bucket_name"].(string)),
		VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusSuspended},
	})
	require.NoError(t, err)

	eventually(t, func(c *assert.CollectT) { require.Equal(c, client.DriftFound, s.get(request.Name).Drift.Status) })
	const attribute = "aws_s3_bucket_versioning.this[0].versioning_configuration[0].status"
	require.Equal(t, map[string][2]any{attribute: {"Enabled", "Suspended"}}, fromTo(s.get(request.Name).Drift))
	_, err = s.decideDrift(request.Name, "accept")
	require.Contains(t, refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Message, "No input of the blueprint aws-s3-bucket sets "+attribute)
}
