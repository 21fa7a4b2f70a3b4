package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/rigger/rigger/internal/periodic"
)

const (
	answerPoll = 50 * time.Millisecond
	// lastPriority is the lowest that River has.
	lastPriority = 4
	// sharingPeriod bounds how long the job of a dead worker can stand in for a new one.
	sharingPeriod = 10 * time.Second
)

// SnapshotsJob lists the snapshots that were taken of a resource's objects of one type.
type SnapshotsJob struct {
	ResourceID string `json:"resource_id"`
	Type       string `json:"type"`
	Owner      string `json:"owner"`
}

// Kind names the job to River.
func (SnapshotsJob) Kind() string { return "snapshots" }

// InsertOpts gives the job one attempt, and has those who ask at once share it.
func (SnapshotsJob) InsertOpts() river.InsertOpts {
	unfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
	return river.InsertOpts{
		Queue: ListingQueue, MaxAttempts: 1,
		UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: sharingPeriod, ByState: unfinished},
	}
}

// Abandoned reports whether all who share a job, and have some patience, have stopped waiting for it.
func Abandoned(job *rivertype.JobRow, patience time.Duration) bool {
	return job.AttemptedAt.Sub(job.CreatedAt) > sharingPeriod+patience
}

// ErrUnanswered says that a job has ended without an output.
var ErrUnanswered = errors.New("the job has ended without an answer")

// Ask queues a job behind those of owners with fewer waiting, and waits for the output that its worker records.
func (s *Store) Ask(ctx context.Context, job SnapshotsJob, answer any) error {
	waiting, err := scalar[int](ctx, s.Queries,
		`SELECT count(*) FROM river_job WHERE state = 'available' AND queue = $1 AND args ->> 'owner' = $2`,
		ListingQueue, job.Owner)
	if err != nil {
		return err
	}
	queued, err := s.jobs.Insert(ctx, job, &river.InsertOpts{Priority: min(1+waiting, lastPriority)})
	if err != nil {
		return err
	}
	// Each pause is longer, so that many who wait in vain do not load the database.
	for pause := answerPoll; periodic.Sleep(ctx, pause) == nil; pause += pause / 4 {
		row, err := s.jobs.JobGet(ctx, queued.Job.ID)
		switch {
		case err != nil:
			return err
		case row.Output() != nil:
			return json.Unmarshal(row.Output(), answer)
		case row.FinalizedAt != nil:
			return ErrUnanswered
		}
	}
	return ctx.Err()
}
