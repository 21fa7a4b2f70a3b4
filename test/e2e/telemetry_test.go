package e2e

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const alertRules = "../../deploy/alerts.yml"

// collector receives spans over OTLP.
type collector struct {
	mu sync.Mutex
	// names and parents are by span id. A name starts with its service's.
	names, parents map[string]string
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch tracev1.TracesData
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &batch) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, source := range batch.ResourceSpans {
		attributes := map[string]string{}
		for _, attribute := range source.Resource.Attributes {
			attributes[attribute.Key] = attribute.Value.GetStringValue()
		}
		for _, scope := range source.ScopeSpans {
			for _, span := range scope.Spans {
				trace := hex.EncodeToString(span.TraceId)
				id := trace + hex.EncodeToString(span.SpanId)
				c.names[id], c.parents[id] = attributes["service.name"]+" "+span.Name, trace+hex.EncodeToString(span.ParentSpanId)
			}
		}
	}
}

// paths names each span after its ancestors.
func (c *collector) paths() (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, path := range c.names {
		for id = c.parents[id]; c.names[id] != ""; id = c.parents[id] {
			path = c.names[id] + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

// monitor is the address of a Prometheus that evaluates the alert rules.
type monitor string

func (s *stack) startPrometheus(targets ...string) monitor {
	dir, address := s.t.TempDir(), freeAddress(s.t)
	rules, err := filepath.Abs(alertRules)
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), fmt.Appendf(nil, `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: rigger, static_configs: [{targets: ["%s"]}]}]`, rules, strings.Join(targets, `", "`)), 0o600))
	server := s.own(process.Start(process.Spec{
		Path: sandboxtest.DeployTool(s.t, "prometheus"), Args: []string{"--web.listen-address", address},
		Dir: dir, Log: filepath.Join(dir, "prometheus.log"),
	}))
	require.NoError(s.t, server.Await(s.t.Context(), listening(address)))
	return monitor("http://" + address)
}

func (m monitor) get(t require.TestingT, path string) []byte {
	reply, err := http.Get(string(m) + "/api/v1/" + path)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, reply.StatusCode, string(body))
	return body
}

// await waits until each query has a result.
func (m monitor) await(t *testing.T, queries ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		for _, query := range queries {
			var reply struct{ Data struct{ Result []any } }
			require.NoError(c, json.Unmarshal(m.get(c, "query?query="+url.QueryEscape(query)), &reply))
			require.NotEmpty(c, reply.Data.Result, query)
		}
	})
}

func TestMainPathABucketsLifeIsTracedMeasuredAndLogged(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Worker.Listen = freeAddress(t) })
	spans := &collector{names: map[string]string{}, parents: map[string]string{}}
	otlp := httptest.NewServer(spans)
	t.Cleanup(otlp.Close)
	dir := t.TempDir()
	writeConfig(t, dir, s.config)
	traced := func(role, address string) *process.Process {
		p := s.own(process.Start(process.Spec{
			Path: program, Args: []string{role}, Dir: dir, Log: filepath.Join(dir, role+".log"),
			Env: servers.Tools.Env(dir, "OTEL_EXPORTER_OTLP_ENDPOINT="+otlp.URL, "OTEL_BSP_SCHEDULE_DELAY=200"),
		}))
		require.NoError(t, p.Await(t.Context(), listening(address)))
		return p
	}
	s.api.Kill()
	s.worker.Kill()
	s.api, s.worker = traced("api", s.config.API.Listen), traced("worker", s.config.Worker.Listen)
	prometheus := s.startPrometheus(s.config.API.Listen, s.config.Worker.Listen)

	const name = "observed"
	created := s.do(bucket(name))
	s.do(change(name, "versioning", true))
	objects, stored := buckets(), &s3.GetBucketVersioningInput{Bucket: new(s.get(name).Outputs["bucket_name"].(string))}
	versioning, err := objects.GetBucketVersioning(t.Context(), stored)
	require.NoError(t, err)
	require.Equal(t, types.BucketVersioningStatusEnabled, versioning.Status)

	eventually(t, func(c *assert.CollectT) {
		for _, step := range []string{"prepare", "plan", "check", "apply", "verify"} {
			require.Contains(c, spans.paths(), "rigger-api POST /v1/requests > rigger-worker run apply > rigger-worker "+step)
		}
	})

	s.awaitLog(s.worker, `"msg":"attempt ended","role":"worker","run_id":"`+created.ID+`"`)
	log, err := os.ReadFile(s.worker.Log)
	require.NoError(t, err)
	for line := range strings.Lines(string(log)) {
		require.True(t, json.Valid([]byte(line)), line)
	}

	prometheus.await(t,
		`rigger_attempts_total{action="apply", outcome="succeeded"} == 2`, `rigger_attempts_total{action="apply", outcome="failed"} == 0`,
		`rigger_queue_wait_seconds_count >= 2`, `rigger_step_duration_seconds_count{step="apply"} == 2`,
		`count(rigger_resources{status="ready"} == 1) == 2`, `max(rigger_queue_depth) == 0`, `absent(ALERTS{severity="critical"})`)

	s.worker.Kill()
	destroy := s.submit(s.a, action(name, client.Destroy))
	prometheus.await(t, `ALERTS{alertname="RiggerNoWorker"}`, `rigger_queue_depth == 1`, `rigger_queue_oldest_seconds > 0`)
	var exported struct{ Data []string }
	require.NoError(t, json.Unmarshal(prometheus.get(t, "label/__name__/values"), &exported))
	for _, file := range []string{alertRules, "../../docs/reference/metrics.md"} {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		metrics := regexp.MustCompile(`\brigger_[a-z_]+`).FindAllString(string(text), -1)
		require.NotEmpty(t, metrics)
		for _, metric := range metrics {
			require.Regexp(t, `\b`+metric+`(_bucket)?\b`, strings.Join(exported.Data, " "), file)
		}
	}
	require.NotRegexp(t, `"health":"(err|unknown)"`, string(prometheus.get(t, "rules")))

	s.startWorker()
	s.await(destroy, client.RunSucceeded)
	_, err = objects.GetBucketVersioning(t.Context(), stored)
	require.ErrorContains(t, err, "NoSuchBucket")
}
