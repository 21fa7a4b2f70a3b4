package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/rigger/rigger/internal/resource"
)

// The queues. Only the API, which holds the forge's key, serves RecordQueue and BatchQueue, and the upkeep
// the others. Any reader can fill ListingQueue, so nothing else waits in it.
const (
	ErrandQueue  = "errands"
	ListingQueue = "listings"
	RecordQueue  = "records"
	BatchQueue   = "batches"
)

// fetchCooldown is also how long River holds back a wake-up, so it is kept short.
const fetchCooldown = 5 * time.Millisecond

// RecordJob tells the API that a repository lags behind its resource.
type RecordJob struct {
	ResourceID string `json:"resource_id"`
}

// Kind names the job to River.
func (RecordJob) Kind() string { return "record" }

// InsertOpts gives the job one attempt: RedispatchRecords replaces it if it fails.
func (RecordJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: RecordQueue, MaxAttempts: 1}
}

// EventJob carries an event to Backstage.
type EventJob struct {
	resource.Event
	// WaitingRun is set if the notification says that this run waits. Delivered late, it would replace the decision.
	WaitingRun string `json:"waiting_run,omitempty"`
}

// Kind names the job to River.
func (EventJob) Kind() string { return "event" }

// InsertOpts retries a notification for days. A mere hint is soon given up, as the catalog reconciles by itself.
func (j EventJob) InsertOpts() river.InsertOpts {
	if j.Notification == nil {
		return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 3}
	}
	return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 20}
}

// PriceJob refreshes one region's prices from its cloud.
type PriceJob struct {
	Region string `json:"region"`
}

// Kind names the job to River.
func (PriceJob) Kind() string { return "prices" }

// InsertOpts puts the job behind events.
func (PriceJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 3, Priority: 3}
}

// ReviewJob has a worker see whether its mirror and the accounts' roles can serve a published blueprint.
type ReviewJob struct {
	Digest string `json:"digest"`
}

// Kind names the job to River.
func (ReviewJob) Kind() string { return "review" }

// InsertOpts tries again, since a worker of the release before does not know the job.
func (ReviewJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 5}
}

// SurveyJob carries out a scan, or else an export.
type SurveyJob struct {
	ScanID   string `json:"scan_id,omitempty"`
	ExportID string `json:"export_id,omitempty"`
}

// Kind names the job to River.
func (SurveyJob) Kind() string { return "survey" }

// KindAliases takes in the scans that the release before has queued.
func (SurveyJob) KindAliases() []string { return []string{"scan"} }

// InsertOpts gives the job one attempt: someone is waiting to hear how it ended.
func (SurveyJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 1}
}

// Enqueue adds a job, which becomes visible when the transaction commits.
func (t *Tx) Enqueue(ctx context.Context, job river.JobArgs) error {
	_, err := t.jobs.InsertTx(ctx, t.tx, job, nil)
	return err
}

// Consumer returns a River client that works the queues, each with the given number of jobs at once. Only the upkeep
// leads: a leader has to know the kinds of job that it looks after.
func (s *Store) Consumer(
	workers *river.Workers, queues map[string]int, lead bool, log *slog.Logger,
) (*river.Client[pgx.Tx], error) {
	cfg := &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{},
		Logger: slog.New(warnings{log.Handler()}), LeaderElectionDisabled: !lead,
		FetchCooldown: fetchCooldown, CompletedJobRetentionPeriod: time.Minute,
	}
	for name, limit := range queues {
		cfg.Queues[name] = river.QueueConfig{MaxWorkers: limit}
	}
	return river.NewClient(queueDriver{riverpgxv5.New(s.pool), s.listening}, cfg)
}

// warnings drops the job counts that River logs every few seconds.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
