package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/cloud"
)

const (
	codeBlocked = "deletion_blocked"
	// maxNamed bounds how many obstacles, or users of one group, a refusal lists.
	maxNamed = 5
)

// obstacle is a reason why AWS would refuse a deletion, with the way around it.
type obstacle struct{ reason, remedy string }

// existing is an object as a plan found it.
type existing struct {
	address, kind string
	attributes    map[string]any
	// doomed is set if the plan deletes or replaces it.
	doomed bool
}

func (e existing) text(name string) string {
	text, _ := e.attributes[name].(string)
	return text
}

func (e existing) on(name string) bool {
	return e.attributes[name] == true || e.attributes[name] == "ACTIVE"
}

func existingIn(changes []*tfjson.ResourceChange) (objects []existing) {
	for _, change := range changes {
		if attributes, ok := change.Change.Before.(map[string]any); ok && change.Mode == tfjson.ManagedResourceMode {
			objects = append(objects, existing{change.Address, change.Type, attributes, slices.Contains(change.Change.Actions, tfjson.ActionDelete)})
		}
	}
	return objects
}

// checkDeletions refuses a plan with a deletion that AWS is known to refuse. Terraform would find that out only after
// deleting all that depends on the object, such as a full bucket's public access block. imminent says that the plan is
// applied next, with nobody to wait for.
func (j *job) checkDeletions(ctx context.Context, imminent bool) error {
	if j.planned == nil {
		return nil
	}
	objects := existingIn(j.planned.Raw.ResourceChanges)
	var reasons, remedies []string
	for _, object := range objects {
		if !object.doomed {
			continue
		}
		found, err := j.obstacleTo(ctx, object, objects, imminent)
		switch {
		case resource.IsFinal(err):
			// A right that only this check needs must not stop a deletion that would work.
			j.journal.warnf("Rigger could not tell whether %s can be deleted, and goes on. %s", object.address, j.explain(err).Message)
		case err != nil:
			return err
		case found != nil:
			if reasons = append(reasons, found.reason); !slices.Contains(remedies, found.remedy) {
				remedies = append(remedies, found.remedy)
			}
		}
	}
	if reasons == nil {
		return nil
	}
	outcome := "Nothing was changed."
	if j.run.AppliedAt != nil {
		outcome = "Nothing more was changed."
	}
	return resource.Errorf(codeBlocked, "%s %s", strings.Join(reasons[:min(len(reasons), maxNamed)], " "), outcome).WithHint("%s", strings.Join(remedies, " "))
}

func (j *job) obstacleTo(ctx context.Context, object existing, all []existing, imminent bool) (*obstacle, error) {
	switch {
	case object.kind == "aws_s3_bucket" && object.on("force_destroy"):
		if !imminent {
			return nil, nil // Only the credentials of an apply can tell.
		}
		return j.rightsObstacle(ctx, object)
	case object.kind == "aws_s3_bucket":
		return contentsObstacle(ctx, j.cloudOf(object), object, all)
	case object.kind == "aws_security_group":
		return groupObstacle(ctx, j.cloudOf(object), object, all)
	}
	return protectionObstacle(object), nil
}

// cloudOf minds that an object can name a region of its own.
func (j *job) cloudOf(object existing) *cloud.Client {
	return j.cloud.In(cmp.Or(object.text("region"), j.attempt.Wanted.Region))
}

// protections are the provider's names for the switch with which an object refuses deletion.
var protections = []struct {
	attribute, name string
	// forcible is set if the provider turns it off by itself, given force_destroy.
	forcible bool
}{
	{"disable_api_termination", "termination protection", true},
	{"disable_api_stop", "stop protection", true},
	{"deletion_protection", "deletion protection", false},
	{"deletion_protection_enabled", "deletion protection", false},
	{"enable_deletion_protection", "deletion protection", false},
}

func protectionObstacle(object existing) *obstacle {
	for _, p := range protections {
		// A launch template has an instance's switches, but only to hand them on.
		if !object.on(p.attribute) || p.forcible && (object.kind != "aws_instance" || object.on("force_destroy")) {
			continue
		}
		return &obstacle{
			fmt.Sprintf("%s (%s) has %s (%s), so AWS would not delete it.", object.address, object.text("id"), p.name, p.attribute),
			fmt.Sprintf("Turn %s off first: by its input, in a request of its own, or in AWS if it was set there.", p.name),
		}
	}
	return nil
}

func contentsObstacle(ctx context.Context, client *cloud.Client, bucket existing, all []existing) (*obstacle, error) {
	var going []string
	for _, object := range all {
		if object.doomed && object.text("bucket") == bucket.text("id") && object.text("key") != "" {
			going = append(going, strings.TrimLeft(object.text("key"), "/"))
		}
	}
	content, err := client.FirstContent(ctx, bucket.text("id"), going)
	if content == nil {
		return nil, err
	}
	// No key is named: anyone may read a run's error.
	what := "objects"
	if content.Past {
		what = "old versions or delete markers"
	}
	return &obstacle{
		fmt.Sprintf("The bucket %s would be deleted, but it holds %s and was last applied without force_destroy.", bucket.text("id"), what),
		"Empty the bucket, old versions and delete markers included. Or, to lose all that it holds, first set force_destroy to true in a request of its own.",
	}, nil
}

func (j *job) rightsObstacle(ctx context.Context, bucket existing) (*obstacle, error) {
	content, err := j.cloudOf(bucket).FirstContent(ctx, bucket.text("id"), nil)
	if content == nil {
		return nil, err
	}
	if err := j.authorize(ctx, changing); err != nil {
		return nil, err
	}
	if allowed, err := j.cloudOf(bucket).MayEmpty(ctx, bucket.text("id"), content.Key); allowed || err != nil {
		return nil, err
	}
	return &obstacle{
		fmt.Sprintf("The bucket %s has force_destroy, but Rigger's role may not delete what it holds.", bucket.text("id")),
		"Empty the bucket, or have an administrator allow s3:DeleteObject and s3:DeleteObjectVersion in the role's IAM policy.",
	}, nil
}

// groupObstacle looks for what holds a security group from outside the resource. The plan sees to what is inside.
func groupObstacle(ctx context.Context, client *cloud.Client, group existing, all []existing) (*obstacle, error) {
	id := group.text("id")
	own := func(other string) bool {
		return other != "" && slices.ContainsFunc(all, func(object existing) bool { return object.text("id") == other })
	}
	var holders []string
	if !slices.ContainsFunc(all, func(object existing) bool { return lendsGroup(object, id) }) {
		members, err := client.GroupMembers(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if !own(member.Instance) && !own(member.Interface) {
				holders = append(holders, cmp.Or(member.Instance, member.Interface))
			}
		}
	}
	if !group.on("revoke_rules_on_delete") {
		naming, err := client.GroupsNaming(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, other := range naming {
			ownRule := slices.ContainsFunc(all, func(object existing) bool { return object.text("security_group_id") == other && mentions(object, id) })
			if !own(other) && !ownRule {
				holders = append(holders, "a rule of "+other)
			}
		}
	}
	if holders == nil {
		return nil, nil
	}
	if more := len(holders) - maxNamed; more > 0 {
		holders = append(holders[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return &obstacle{
		fmt.Sprintf("The security group %s would be deleted, but it is used outside this resource, by %s.", id, strings.Join(holders, ", ")),
		"Take the group off those instances and interfaces and out of those rules, then retry.",
	}, nil
}

// lendsGroup reports whether an object, such as a database or a launch template, gives a group to interfaces that AWS
// makes for it. Those cannot be told from a stranger's.
func lendsGroup(object existing, groupID string) bool {
	direct := []string{
		"aws_instance", "aws_network_interface", "aws_security_group", "aws_security_group_rule",
		"aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule", "terraform_data",
	}
	return !slices.Contains(direct, object.kind) && mentions(object, groupID)
}

func mentions(object existing, id string) bool { return slices.Contains(texts(object.attributes), id) }
