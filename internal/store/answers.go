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
	// sharingPeriod bounds how long the job of a dead worker can stand in for a new one.
	sharingPeriod = 10 * time.Second
)

// SnapshotsJob lists the snapshots that were taken of a resource's objects of one type.
type SnapshotsJob struct {
	ResourceID string `json:"resource_id"`
	Type       string `json:"type"`
}

// Kind names the job to River.
func (SnapshotsJob) Kind() string { return "snapshots" }

// InsertOpts gives the job one attempt, and has those who ask at once share it.
func (SnapshotsJob) InsertOpts() river.InsertOpts {
	unfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
	return river.InsertOpts{
		Queue: ErrandQueue, MaxAttempts: 1,
		UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: sharingPeriod, ByState: unfinished},
	}
}

// ErrUnanswered says that a job has ended without an output.
var ErrUnanswered = errors.New("the job has ended without an answer")

// Ask queues a job, and waits for the output that its worker records.
func (s *Store) Ask(ctx context.Context, job river.JobArgs, answer any) error {
	queued, err := s.jobs.Insert(ctx, job, nil)
	if err != nil {
		return err
	}
	for periodic.Sleep(ctx, answerPoll) == nil {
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
