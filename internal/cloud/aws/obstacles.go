package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
)

// maxNamed bounds how many users of one group a refusal lists.
const maxNamed = 5

// Obstacle knows of full buckets, of groups that are in use, and of protection against deletion.
func (c *Client) Obstacle(
	ctx context.Context, object cloud.Existing, all []cloud.Existing, writer func() (cloud.Session, error),
) (*cloud.Obstacle, error) {
	// An object can name a region of its own.
	there := c.In(cmp.Or(object.Text("region"), c.sdk.Region))
	switch {
	case object.Type == "aws_s3_bucket" && switchedOn(object, "force_destroy"):
		return rightsObstacle(ctx, there, object, writer)
	case object.Type == "aws_s3_bucket":
		return contentsObstacle(ctx, there, object, all)
	case object.Type == "aws_security_group":
		return groupObstacle(ctx, there, object, all)
	}
	return protectionObstacle(object), nil
}

func switchedOn(object cloud.Existing, name string) bool {
	return object.Attributes[name] == true || object.Attributes[name] == "ACTIVE"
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

func protectionObstacle(object cloud.Existing) *cloud.Obstacle {
	for _, p := range protections {
		// A launch template has an instance's switches, but only to hand them on.
		if !switchedOn(object, p.attribute) ||
			p.forcible && (object.Type != "aws_instance" || switchedOn(object, "force_destroy")) {
			continue
		}
		return &cloud.Obstacle{
			Reason: fmt.Sprintf("%s (%s) has %s (%s), so AWS would not delete it.",
				object.Address, object.Text("id"), p.name, p.attribute),
			Remedy: fmt.Sprintf("First turn %s off and change nothing else: "+
				"by its input, or in AWS if it was set there.", p.name),
		}
	}
	return nil
}

func contentsObstacle(
	ctx context.Context, client *Client, bucket cloud.Existing, all []cloud.Existing,
) (*cloud.Obstacle, error) {
	var going []string
	for _, object := range all {
		if object.Doomed && object.Text("bucket") == bucket.Text("id") && object.Text("key") != "" {
			going = append(going, strings.TrimLeft(object.Text("key"), "/"))
		}
	}
	content, err := client.FirstContent(ctx, bucket.Text("id"), going)
	if content == nil {
		return nil, err
	}
	// No key is named: anyone may read a run's error.
	what := "objects"
	if content.Past {
		what = "old versions or delete markers"
	}
	return &cloud.Obstacle{
		Reason: fmt.Sprintf("The bucket %s would be deleted, but it holds %s and force_destroy is off.",
			bucket.Text("id"), what),
		Remedy: "Move what it holds elsewhere, old versions too. " +
			"Only if nobody needs any of it, force the destroy or, for a replacement, first apply force_destroy.",
	}, nil
}

func rightsObstacle(
	ctx context.Context, client *Client, bucket cloud.Existing, writer func() (cloud.Session, error),
) (*cloud.Obstacle, error) {
	if writer == nil {
		return nil, nil // Only the credentials of an apply can tell.
	}
	content, err := client.FirstContent(ctx, bucket.Text("id"), nil)
	if content == nil {
		return nil, err
	}
	session, err := writer()
	if err != nil {
		return nil, err
	}
	allowed, err := session.(*Client).In(client.sdk.Region).MayEmpty(ctx, bucket.Text("id"), content.Key)
	if allowed || err != nil {
		return nil, err
	}
	return &cloud.Obstacle{
		Reason: fmt.Sprintf("The bucket %s has force_destroy, but Rigger's role may not delete what it holds.",
			bucket.Text("id")),
		Remedy: "Move what it holds elsewhere, " +
			"or have an administrator allow s3:DeleteObject and s3:DeleteObjectVersion in the role's IAM policy.",
	}, nil
}

// groupObstacle looks for what holds a security group from outside the resource. The plan sees to what is inside.
func groupObstacle(
	ctx context.Context, client *Client, group cloud.Existing, all []cloud.Existing,
) (*cloud.Obstacle, error) {
	id := group.Text("id")
	own := func(other string) bool {
		return other != "" && slices.ContainsFunc(all, func(object cloud.Existing) bool {
			return object.Text("id") == other
		})
	}
	var holders []string
	if !slices.ContainsFunc(all, func(object cloud.Existing) bool { return lendsGroup(object, id) }) {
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
	if !switchedOn(group, "revoke_rules_on_delete") {
		naming, err := client.GroupsNaming(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, other := range naming {
			ownRule := slices.ContainsFunc(all, func(object cloud.Existing) bool {
				return object.Text("security_group_id") == other && object.Mentions(id)
			})
			if !own(other) && !ownRule {
				holders = append(holders, "a rule of "+other)
			}
		}
	}
	if holders == nil {
		return nil, nil
	}
	more := len(holders) - maxNamed
	if more > 0 {
		holders = append(holders[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return &cloud.Obstacle{
		Reason: fmt.Sprintf("The security group %s would be deleted, but it is used outside this resource, by %s.",
			id, strings.Join(holders, ", ")),
		Remedy: "Take the group off those instances and interfaces and out of those rules, then retry.",
		InUse:  true,
	}, nil
}

// lendsGroup reports whether an object, such as a database or a launch template, gives a group to interfaces that AWS
// makes for it. Those cannot be told from a stranger's.
func lendsGroup(object cloud.Existing, groupID string) bool {
	direct := []string{
		"aws_instance", "aws_network_interface", "aws_security_group", "aws_security_group_rule",
		"aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule", "terraform_data",
	}
	return !slices.Contains(direct, object.Type) && object.Mentions(groupID)
}
