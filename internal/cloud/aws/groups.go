package aws

import (
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

const groupsPath = "vpc_security_group_ids"

// regroupings returns, by id, the groups of each instance that must leave a security group before the plan is applied.
// Terraform deletes before it updates, and AWS keeps a group that is in use. An instance that cannot leave is an error.
func regroupings(changes []*tfjson.ResourceChange) (map[string][]string, error) {
	// doomed holds for each group that goes whether it is made again afterwards.
	doomed := map[string]bool{}
	for _, group := range changes {
		actions := group.Change.Actions
		if group.Type == "aws_security_group" && (actions.Delete() || actions.DestroyBeforeCreate()) {
			doomed[cloud.Text(group.Change.Before, "id")] = actions.Replace()
		}
	}
	isDoomed := func(group string) bool { _, found := doomed[group]; return found }
	moves := map[string][]string{}
	for _, instance := range changes {
		id := cloud.Text(instance.Change.Before, "id")
		had := cloud.Texts(cloud.Value(instance.Change.Before, groupsPath))
		wanted := cloud.Texts(cloud.Value(instance.Change.After, groupsPath))
		at := slices.IndexFunc(had, isDoomed)
		if slices.Contains(databaseTypes, instance.Type) && cloud.Stays(instance) {
			// A group that merely goes may have create_before_destroy, which the plan does not show.
			replaced := slices.IndexFunc(had, func(group string) bool { return doomed[group] })
			if replaced >= 0 {
				return nil, heldByDatabase(had[replaced], instance.Address)
			}
		}
		if instance.Type != "aws_instance" || at < 0 || !cloud.Stays(instance) {
			continue
		}
		meanwhile := wanted
		if len(wanted) == 0 { // They are not known yet.
			meanwhile = slices.DeleteFunc(slices.Clone(had), isDoomed)
		}
		switch {
		case slices.ContainsFunc(wanted, isDoomed):
			return nil, resource.Errorf(cloud.CodeBlocked,
				"The security group %s would be deleted, but instance %s would stay in it.", had[at], id).
				WithHint("Give the instance another group, and take %s off the ignore list if it is there.", groupsPath)
		case len(meanwhile) > 0:
			moves[id] = meanwhile
		case doomed[had[at]]:
			return nil, resource.Errorf(cloud.CodeBlocked,
				"The security group %s would be deleted before its successor is made, "+
					"and instance %s has no other.", had[at], id).
				WithHint("First give the instance a second group, " +
					"or set create_before_destroy on the group in the blueprint.")
		}
	}
	return moves, nil
}

// databaseTypes have interfaces that only RDS may detach.
var databaseTypes = []string{"aws_db_instance", "aws_rds_cluster"}

func heldByDatabase(group, address string) error {
	const message = "The security group %s would be deleted before its successor is made, and the database %s is in it."
	return resource.Errorf(cloud.CodeBlocked, message, group, address).
		WithHint("Leave out what replaces the group, such as subnets of another VPC. " +
			"Or give the group name_prefix and create_before_destroy in the blueprint.")
}

// Detours takes instances out of the security groups that the changes delete.
func (c *Client) Detours(changes []*tfjson.ResourceChange) (detours []cloud.Detour, _ error) {
	moves, err := regroupings(changes)
	for _, id := range slices.Sorted(maps.Keys(moves)) {
		detours = append(detours, cloud.Detour{
			Announcement: "Taking instance " + id + " out of the security group that is to be deleted.",
			Take:         func(ctx context.Context) error { return c.SetGroups(ctx, id, moves[id]) },
		})
	}
	return detours, err
}
