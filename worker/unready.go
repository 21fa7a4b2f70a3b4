package worker

import (
	"context"
	"regexp"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

const (
	// codeUnready means that the cloud is still creating what an interrupted attempt asked for.
	// Next step: leave the object alone, and retry if the run has given up.
	codeUnready = "object_not_ready"
	// creationPatience outlasts the longest time for which a provider waits on a create.
	creationPatience = 3 * time.Hour
)

var (
	// beingMade matches the statuses through which an object passes before it first serves.
	beingMade = regexp.MustCompile(`(?i)^(creating|provisioning|pending_create|backing-up|modifying|configuring-.*)$`)
	// lacksValue matches how a module fails on an object that lacks some of its values so far, such as its endpoint.
	// Not every type has a status, so this may be the only sign.
	lacksValue = regexp.MustCompile(`Invalid (template interpolation value|index)|Attempt to .* null value|must not be null`)
)

// unready returns a passing fault if an error, or an object's values, show that an interrupted create is still under way
// in the cloud. The worker lets the run go meanwhile. Otherwise it returns nil.
func (j *job) unready(object any, err error) error {
	since := j.attempt.Resource.UnsettledAt
	if since == nil || time.Since(*since) > creationPatience {
		return nil
	}
	failsOnIt := resource.IsFinal(err) && lacksValue.MatchString(err.Error())
	if !failsOnIt && !beingMade.MatchString(cloud.Text(object, "status")) && !beingMade.MatchString(cloud.Text(object, "state")) {
		return nil
	}
	waiting := resource.Errorf(codeUnready, "%s is still creating what an earlier attempt asked for.", j.dialect.Name).
		WithHint("Leave it as it is, and retry once it is ready.")
	waiting.Temporary = true
	return waiting
}

// awaitTainted holds recovery back while an object that Terraform stopped waiting for is not ready. Then it has the state
// learn that object's values, by which its tags are matched to it.
func (j *job) awaitTainted(ctx context.Context) error {
	var unread bool
	for _, held := range j.state.parsed().Objects {
		if !held.Tainted || held.Deposed || !j.dialect.Holds(held.Type) || held.ARN != "" && held.Attributes["status"] == nil {
			continue
		}
		create := terraform.Create{Type: held.Type, Planned: held.Attributes}
		create.Address = held.Address
		// Not every object can be imported by its id, so no other failure means anything.
		if _, err := j.probe(ctx, create, held.ID); err != nil && !resource.IsFinal(err) {
			return err
		}
		unread = true
	}
	if !unread {
		return nil
	}
	err := j.refresh(ctx)
	if resource.IsFinal(err) {
		// The run's own plan will report it, unless that is a destroy, which may get by.
		return j.unready(nil, err)
	}
	return err
}
