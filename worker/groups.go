package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

const groupsPath = "vpc_security_group_ids"

// regroupings returns, by id, the groups of each instance that must leave a security group before the plan is applied.
// Terraform deletes before it updates, and AWS keeps a group that is in use. An instance that cannot leave is an error.
func (j *job) regroupings() (map[string][]string, error) {
	// doomed holds for each group that goes whether it is made again afterwards.
	doomed := map[string]bool{}
	for _, group := range j.changesOf("aws_security_group") {
		if actions := group.Change.Actions; actions.Delete() || actions.DestroyBeforeCreate() {
			doomed[text(group.Change.Before, "id")] = actions.Replace()
		}
	}
	isDoomed := func(group string) bool { _, found := doomed[group]; return found }
	moves := map[string][]string{}
	for _, instance := range j.changesOf("aws_instance") {
		id := text(instance.Change.Before, "id")
		had, wanted := texts(valueOf(instance.Change.Before, groupsPath)), texts(valueOf(instance.Change.After, groupsPath))
		at := slices.IndexFunc(had, isDoomed)
		if at < 0 || !stays(instance) {
			continue
		}
		meanwhile := wanted
		if len(wanted) == 0 { // They are not known yet.
			meanwhile = slices.DeleteFunc(slices.Clone(had), isDoomed)
		}
		switch {
		case slices.ContainsFunc(wanted, isDoomed):
			return nil, resource.Errorf(codeBlocked, "The security group %s would be deleted, but instance %s would stay in it.", had[at], id).
				WithHint("Give the instance another group, and take %s off the ignore list if it is there.", groupsPath)
		case len(meanwhile) > 0:
			moves[id] = meanwhile
		case doomed[had[at]]:
			return nil, resource.Errorf(codeBlocked, "The security group %s would be deleted before its successor is made, and instance %s has no other.", had[at], id).
				WithHint("First give the instance a second group, or set create_before_destroy on the group in the blueprint.")
		}
	}
	return moves, nil
}

// leaveGroups takes instances out of the security groups that the plan deletes.
func (j *job) leaveGroups(ctx context.Context) (acted bool, err error) {
	moves, err := j.regroupings()
	for _, id := range slices.Sorted(maps.Keys(moves)) {
		j.journal.infof("Taking instance %s out of the security group that is to be deleted.", id)
		if err := j.cloud.SetGroups(ctx, id, moves[id]); err != nil {
			return true, err
		}
	}
	return len(moves) > 0, err
}
