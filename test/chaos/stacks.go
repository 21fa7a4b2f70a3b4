package main

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/client"
)

// One user in so many works with stacks.
const stackOdds = 3

// pairManifest takes a name and a version.
const pairManifest = `name: %s
description: Version %d.
inputs:
  instance_type: {default: t3.micro}
members:
  front:
    blueprint: aws-ec2
    inputs: {instance_type: "${inputs.instance_type}"}
    references: {security_group_ids: back.security_group_id}
  back:
    blueprint: aws-ec2
    inputs: {instance_type: "${inputs.instance_type}"}
`

// workOnStacks plays a user who makes two stacks, rolls a new version out over them, and destroys one.
func (h *harness) workOnStacks(ctx, storm context.Context, user int) (subjects []*subject) {
	api := h.clients[user%len(h.clients)]
	for life := 0; storm.Err() == nil; life++ {
		blueprint := fmt.Sprintf("pair-%d-%d", user, life)
		if !h.publish(ctx, api, blueprint, 1) {
			return subjects
		}
		stacks := []*subject{{name: blueprint + "-a", stack: true}, {name: blueprint + "-b", stack: true}}
		for _, s := range stacks {
			create := client.Request{Action: client.Apply, Blueprint: blueprint, Region: region, Owner: "team-a"}
			ended := h.request(ctx, api, s, "stack's create", create, "t3.micro")
			if s.id != "" {
				subjects = append(subjects, s)
			}
			if !ended {
				return subjects
			}
		}
		if !h.publish(ctx, api, blueprint, 2) || !h.rollOut(ctx, api, blueprint, stacks) {
			return subjects
		}
		h.request(ctx, api, stacks[0], "stack's destroy", client.Request{Action: client.Destroy}, "")
	}
	return subjects
}

func (h *harness) publish(ctx context.Context, api *client.Client, blueprint string, version int) bool {
	files := map[string][]byte{"blueprint.yaml": fmt.Appendf(nil, pairManifest, blueprint, version)}
	_, err := api.Publish(ctx, client.Publication{Files: files})
	if err != nil {
		h.report.violate(failed, "version %d of %s was not published: %v", version, blueprint, err)
	}
	return err == nil
}

// rollOut resizes some stacks by a rollout, judges what that left, and reports whether it succeeded.
func (h *harness) rollOut(ctx context.Context, api *client.Client, blueprint string, stacks []*subject) bool {
	const size = "t3.small"
	rollout := &client.Rollout{Blueprint: blueprint, Inputs: map[string]any{"instance_type": size}}
	batch, err := api.SubmitBatch(ctx, client.BatchRequest{Rollout: rollout})
	if err != nil {
		h.report.violate(failed, "the rollout of %s was not accepted: %v", blueprint, err)
		return false
	}
	for _, s := range stacks {
		s.instanceType = ""
	}
	batch, err = awaitRest(ctx, api, batch)
	if err != nil {
		h.report.violate(unfinished, "the rollout of %s did not end (%v)", blueprint, err)
		return false
	}
	h.report.end("rollout "+string(batch.Status), 0)
	h.log.Printf("the rollout of %s %s", blueprint, batch.Status)
	if batch.Status != client.BatchSucceeded {
		h.report.violate(failed, "the rollout of %s is %s: %v", blueprint, batch.Status, batch.Error)
		return false
	}
	for _, s := range stacks {
		s.instanceType = size
		if err := h.judgeNow(ctx, s); err != nil {
			h.report.violate(unjudged, "%s after its rollout: %v", s.name, err)
		}
	}
	return true
}

// awaitRest follows a batch until it has ended, or needs a person.
func awaitRest(ctx context.Context, api *client.Client, batch *client.Batch) (_ *client.Batch, err error) {
	for batch, err = range api.FollowBatch(ctx, batch.ID) {
		if err != nil || batch.Status != client.BatchPlanning && batch.Status != client.BatchRunning {
			break
		}
	}
	return batch, err
}

// parts returns what has a state and objects of its own: a stack's members, or else the subject itself.
func (h *harness) parts(ctx context.Context, s *subject) (parts []*subject, _ error) {
	if !s.stack {
		return []*subject{s}, nil
	}
	stack, err := h.clients[0].Resource(ctx, s.id)
	if err != nil {
		return nil, err
	}
	for _, member := range stack.Members {
		if member.ID != "" {
			parts = append(parts, &subject{name: member.Name, id: member.ID, instanceType: s.instanceType, destroyed: s.destroyed})
		}
	}
	if len(parts) != 2 && (s.instanceType != "" || s.destroyed) {
		h.report.violate(untrue, "%s lists %d members, and should list 2", s.name, len(parts))
	}
	return parts, nil
}
