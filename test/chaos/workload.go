package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/client"
)

const region = "us-east-1"

// subject is a resource, and what its owner has been told of it.
type subject struct {
	name, id string
	// instanceType is what the latest request achieved. It is empty after a failure and after a destroy.
	instanceType     string
	destroyed, stack bool
}

type turn struct {
	label   string
	request client.Request
	// instanceType is asked for, and must then be running.
	instanceType string
}

// lives are what can happen to a resource between its create and its destroy.
var lives = [][]turn{
	nil,
	{{"resize", client.Request{Action: client.Apply}, "t3.small"}},
	{{"stop", client.Request{Action: client.Stop}, ""}, {
		"start", client.Request{Action: client.Start}, "",
	}, {"apply", client.Request{Action: client.Apply}, "t3.micro"}},
	{{"declaration", client.Request{}, "t3.small"}, {"check", client.Request{Action: client.Check}, ""}},
	{{"protection", client.Request{Action: client.Apply, Protected: new(true)}, "t3.micro"}, {
		"end of protection", client.Request{Action: client.Apply, Protected: new(false)}, "t3.micro",
	}},
	{{
		"delivery", client.Request{Action: client.Apply, Deliver: &client.Deliver{}}, "t3.micro",
	}, {"plan", client.Request{Action: client.PlanOnly}, ""}},
}

// submit takes a request without an action for a declaration.
func submit(ctx context.Context, api *client.Client, request client.Request) (*client.Submission, error) {
	if request.Action != "" {
		return api.Submit(ctx, request)
	}
	declared, err := api.Declare(ctx, request.Name, client.Desired{
		Region: region, Owner: "team-a", Inputs: request.Inputs,
	})
	if err != nil {
		return nil, err
	}
	// The repeat of a declaration whose reply was lost starts no run.
	return &client.Submission{Resource: declared.Resource, Run: &client.Run{ID: declared.Resource.LastRunID}}, nil
}

// work plays one user, who sees one resource after another through its life, and begins no new one once storm ends.
func (h *harness) work(ctx, storm context.Context, user int) (subjects []*subject) {
	if user%stackOdds == stackOdds-1 {
		return h.workOnStacks(ctx, storm, user)
	}
	api := h.clients[user%len(h.clients)]
	for life := 0; storm.Err() == nil; life++ {
		s := &subject{name: fmt.Sprintf("vm-%d-%d", user, life)}
		create := client.Request{Action: client.Apply, Region: region, Owner: "team-a"}
		ended := h.request(ctx, api, s, "create", create, "t3.micro")
		if s.id == "" {
			return subjects
		}
		subjects = append(subjects, s)
		for _, next := range lives[(user+life)%len(lives)] {
			ended = ended && h.request(ctx, api, s, next.label, next.request, next.instanceType)
		}
		// Some are kept, so that the final judgement also sees living resources.
		if ended && (user+life)%5 != 4 {
			h.request(ctx, api, s, "destroy", client.Request{Action: client.Destroy}, "")
		}
	}
	return subjects
}

// request submits a request, waits for its run, judges what that left, and reports whether the run ended.
func (h *harness) request(
	ctx context.Context, api *client.Client, s *subject, label string, request client.Request, instanceType string,
) bool {
	request.Name = s.name
	if request.Deliver != nil {
		request.Deliver = &client.Deliver{VaultPath: s.name}
	}
	if instanceType != "" {
		request.Inputs = map[string]any{"instance_type": instanceType}
	}
	accepted, err := submit(ctx, api, request)
	if err != nil {
		h.report.violate(failed, "the %s of %s was not accepted: %v", label, s.name, err)
		return false
	}
	s.id, s.instanceType = accepted.Resource.ID, ""
	run, err := api.Wait(ctx, accepted.Run.ID, client.RunWaiting)
	if err != nil || !run.Status.Finished() {
		h.report.end(label+" unfinished", 0)
		h.report.violate(unfinished, "the %s of %s did not end (%v)\n%s",
			label, s.name, err, h.tail(ctx, api, accepted.Run.ID))
		return false
	}
	h.report.end(label+" "+string(run.Status), run.Attempt)
	h.log.Printf("the %s of %s %s at attempt %d", label, s.name, run.Status, run.Attempt)
	if run.Status == client.RunSucceeded {
		s.instanceType, s.destroyed = instanceType, request.Action == client.Destroy
	} else {
		// Every fault passes, so none excuses a failure.
		h.report.violate(failed, "the %s of %s %s: %v\n%s", label, s.name, run.Status, run.Error, h.tail(ctx, api, run.ID))
	}
	for line, err := range api.Logs(ctx, run.ID, 0) {
		if err != nil {
			break
		}
		h.report.notice(line.Text)
	}
	if err := h.judgeNow(ctx, s); err != nil {
		h.report.violate(unjudged, "%s after its %s: %v", s.name, label, err)
	}
	return true
}

// tail returns the end of a run's log, even once the time is up.
func (h *harness) tail(ctx context.Context, api *client.Client, runID string) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	var lines []string
	for line, err := range api.Logs(ctx, runID, 0) {
		if err != nil {
			lines = append(lines, err.Error())
			break
		}
		lines = append(lines, fmt.Sprintf("    %s %s", line.Time.Format(time.TimeOnly), line.Text))
	}
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
