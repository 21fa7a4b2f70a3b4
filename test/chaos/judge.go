package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// holdings is what moto has under one value of the tag rigger:id.
type holdings struct {
	// launched includes the terminated instances.
	launched []types.Instance
	// live holds the ids of instances, security groups and loose disks.
	live []string
}

// survey asks moto, past every proxy, what it has. Objects without the tag come under "".
func (h *harness) survey(ctx context.Context, filters ...types.Filter) (map[string]holdings, error) {
	cloud := ec2.NewFromConfig(h.servers.AWS.SDK(region))
	found := map[string]holdings{}
	add := func(tags []types.Tag, id *string, live bool, launched ...types.Instance) {
		owner := ""
		if i := slices.IndexFunc(tags, func(tag types.Tag) bool { return *tag.Key == resource.TagID }); i >= 0 {
			owner = *tags[i].Value
		}
		held := found[owner]
		held.launched = append(held.launched, launched...)
		if live {
			held.live = append(held.live, *id)
			slices.Sort(held.live)
		}
		found[owner] = held
	}
	instances, err := cloud.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	for _, reservation := range instances.Reservations {
		for _, instance := range reservation.Instances {
			add(instance.Tags, instance.InstanceId, instance.State.Name != types.InstanceStateNameTerminated, instance)
		}
	}
	groups, err := cloud.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	for _, group := range groups.SecurityGroups {
		add(group.Tags, group.GroupId, aws.ToString(group.GroupName) != "default")
	}
	disks, err := cloud.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	for _, disk := range disks.Volumes {
		add(disk.Tags, disk.VolumeId, len(disk.Attachments) == 0)
	}
	return found, nil
}

// judgeNow judges one resource between two of its requests, before the next can mend or hide anything.
func (h *harness) judgeNow(ctx context.Context, s *subject) error {
	parts, err := h.parts(ctx, s)
	if err != nil {
		return err
	}
	for _, part := range parts {
		found, err := h.survey(ctx, types.Filter{Name: new("tag:" + resource.TagID), Values: []string{part.id}})
		if err != nil {
			return err
		}
		stored, err := h.storedIDs(ctx, part)
		if err != nil {
			return err
		}
		h.report.judge(part, found[part.id], stored)
	}
	return nil
}

// judgeAll judges the whole account and the whole forge, once nothing runs any more.
func (h *harness) judgeAll(ctx context.Context, byUser [][]*subject) error {
	ctx, cancel := context.WithTimeout(ctx, 2*forgePatience)
	defer cancel()
	subjects := slices.Concat(byUser...)
	if err := h.judgeForge(ctx, subjects); err != nil {
		return fmt.Errorf("asking Gitea: %w", err)
	}
	found, err := h.survey(ctx)
	if err != nil {
		return fmt.Errorf("asking moto: %w", err)
	}
	var all []*subject
	for _, s := range subjects {
		parts, err := h.parts(ctx, s)
		if err != nil {
			return fmt.Errorf("reading %s: %w", s.name, err)
		}
		all = append(all, parts...)
	}
	for _, s := range all {
		stored, err := h.storedIDs(ctx, s)
		if err != nil {
			return fmt.Errorf("reading the state of %s: %w", s.name, err)
		}
		h.report.judge(s, found[s.id], stored)
		h.report.resources++
		h.report.launches += len(found[s.id].launched)
		delete(found, s.id)
	}
	for owner, held := range found {
		if len(held.live)+len(held.launched) > 0 {
			h.report.violate(leaked, "%v and %d launches belong to no resource (their tag is %q)",
				held.live, len(held.launched), owner)
		}
	}
	return nil
}

func (r *report) judge(s *subject, held holdings, stored []string) {
	if len(held.launched) > 1 {
		r.violate(duplicated, "%d instances were launched for %s", len(held.launched), s.name)
	}
	if s.destroyed && len(held.live) > 0 {
		r.violate(leaked, "%s is destroyed, but AWS still has %v", s.name, held.live)
	}
	if !slices.Equal(stored, held.live) {
		r.violate(lostState, "the state of %s holds %v, but AWS has %v", s.name, stored, held.live)
	}
	if s.instanceType != "" && !slices.ContainsFunc(held.launched, func(instance types.Instance) bool {
		return instance.State.Name == types.InstanceStateNameRunning && string(instance.InstanceType) == s.instanceType
	}) {
		r.violate(untrue, "%s should be a running %s, and is not", s.name, s.instanceType)
	}
}

// storedIDs reads the current state with a parser of its own, and returns the ids of the AWS objects in it, sorted.
func (h *harness) storedIDs(ctx context.Context, s *subject) (ids []string, err error) {
	data, err := h.clients[0].State(ctx, s.id, 0)
	if client.StatusOf(err) == http.StatusNotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var state struct {
		Resources []struct {
			Mode, Type string
			Instances  []struct{ Attributes struct{ ID string } }
		}
	}
	if err := json.Unmarshal(data, &state); err != nil {
		return nil, err
	}
	for _, entry := range state.Resources {
		for _, object := range entry.Instances {
			if entry.Mode == "managed" && entry.Type != "terraform_data" {
				ids = append(ids, object.Attributes.ID)
			}
		}
	}
	slices.Sort(ids)
	return ids, nil
}
