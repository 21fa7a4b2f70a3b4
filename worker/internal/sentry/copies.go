package sentry

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// A snapshot is in no state, outlives its resource, and keeps the labels of the day on which it was taken. So the cloud
// is asked what it was taken of, and it belongs to the resource that had that object.

// usesOfCopies returns the uses of those sightings that name a snapshot, and the other sightings.
func (s *Sentry) usesOfCopies(
	ctx context.Context, sightings []sighting,
) (uses []resource.Use, others []sighting, _ error) {
	for _, seen := range sightings {
		found, err := s.copyNamed(ctx, seen)
		if err != nil {
			return nil, nil, err
		}
		if found == nil {
			others = append(others, seen)
			continue
		}
		answer, err := s.Registry.Whose(ctx, s.Lease, work.Question{Origin: found.Origin})
		if err != nil {
			return nil, nil, err
		}
		seen.use.Holders = slices.DeleteFunc(holdersOfCopy(found, answer.Originator), s.isSelf)
		if len(seen.use.Holders) > 0 {
			s.tell(seen)
			uses = append(uses, seen.use)
		}
	}
	return uses, others, nil
}

func (s *Sentry) copyNamed(ctx context.Context, seen sighting) (*resource.Backup, error) {
	// A read that goes on tells nothing new, and gives no data.
	if !seen.Copy || seen.use.Begun {
		return nil, nil
	}
	restorer, ok := s.Session(seen.account).Region(seen.region).(cloud.Restorer)
	if !ok {
		return nil, nil
	}
	found, err := restorer.SnapshotNamed(ctx, seen.within+"."+seen.Path, seen.Text)
	// A role that may not look can still name a snapshot in a policy, say. Anywhere else its data is at stake.
	if resource.IsFinal(err) && seen.Incidental {
		return nil, nil
	}
	return found, err
}

// holdersOfCopy returns the resource whose data a snapshot has, and another that its labels name, as after a copy. The
// consent of either is for this snapshot alone. One of which neither is known has a holder that is nobody.
func holdersOfCopy(found *resource.Backup, originator string) (holders []resource.Holder) {
	labelled := found.Labelled
	if originator != "" {
		holders = append(holders, resource.Holder{ResourceID: originator})
	}
	if originator == "" || labelled.ResourceID != "" && labelled.ResourceID != originator {
		holders = append(holders, labelled)
	}
	for i := range holders {
		holders[i].Object, holders[i].Copy = found.FullName+" "+found.Origin, true
	}
	return holders
}
