package recovery

import (
	"context"
	"regexp"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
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
	lacksValue = regexp.MustCompile(`Invalid (template interpolation value|index)|Attempt to .* null value|` +
		`must not be null`)
)

// unready returns a passing fault if an error, or an object's values, show that an interrupted create is still under
// way in the cloud. The worker lets the run go meanwhile. Otherwise it returns nil.
func (r Recovery) unready(object map[string]any, err error) error {
	if r.InterruptedAt == nil || time.Since(*r.InterruptedAt) > creationPatience {
		return nil
	}
	failsOnIt := resource.IsFinal(err) && lacksValue.MatchString(err.Error())
	saysSo := beingMade.MatchString(cloud.Text(object, "status")) || beingMade.MatchString(cloud.Text(object, "state"))
	if !failsOnIt && !saysSo {
		return nil
	}
	waiting := resource.Errorf(codeUnready, "%s is still creating what an earlier attempt asked for.", r.Dialect.Name)
	waiting.Temporary = true
	return waiting.WithHint("Leave it as it is, and retry once it is ready.")
}

// awaitTainted holds recovery back while an object that Terraform stopped waiting for is not ready. Then it has the
// state learn that object's values, by which its tags are matched to it.
func (r Recovery) awaitTainted(ctx context.Context) error {
	var unread bool
	for _, held := range r.State.Parsed().Objects {
		complete := held.ARN != "" && held.Attributes["status"] == nil
		if !held.Tainted || held.Deposed || !r.Dialect.Holds(held.Type) || complete {
			continue
		}
		lookup := identity.Lookup{Type: held.Type, ID: held.ID, Region: cloud.Text(held.Attributes, "region")}
		// Not every object can be imported by its id, so no other failure means anything.
		made := terraform.Create{Account: held.OtherAccount(r.Resource), Made: statefile.Made{Address: held.Address}}
		if _, _, err := r.probe(ctx, made, lookup); err != nil && !resource.IsFinal(err) {
			return err
		}
		unread = true
	}
	if !unread {
		return nil
	}
	err := terraform.Refresh(ctx, r.Workspace)
	if resource.IsFinal(err) {
		// The run's own plan will report it, unless that is a destroy, which may get by.
		return r.unready(nil, err)
	}
	return err
}
