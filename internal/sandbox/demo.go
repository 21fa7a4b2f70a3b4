package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
)

const (
	demoName    = "demo-vm"
	demoTimeout = 10 * time.Minute
)

// The scaffolder starts each line of a task's log with a coloured level.
var logPrefix = regexp.MustCompile(`^(\x1b\[\d+m)?(info|warn|error)(\x1b\[\d+m)?: `)

// guest calls the portal as its guest user.
type guest struct{ portalURL, token string }

// ProvisionDemo submits the aws-ec2 template as the portal's guest, and waits until the entity demo-vm is ready.
func (s *Sandbox) ProvisionDemo(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	s.say("Provisioning %s through the aws-ec2 template", demoName)
	g := &guest{portalURL: s.PortalURL}
	if err := eventually(ctx, g.signIn); err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	err := eventually(ctx, func(ctx context.Context) error {
		return g.call(ctx, http.MethodGet, "/catalog/entities/by-name/template/default/aws-ec2", nil, nil)
	})
	if err != nil {
		return fmt.Errorf("waiting for the template: %w", err)
	}

	var task struct{ ID string }
	err = g.call(ctx, http.MethodPost, "/scaffolder/v2/tasks", fields{
		"templateRef": "template:default/aws-ec2",
		"values": fields{
			"name": demoName, "region": homeRegion, "instanceType": "t3.micro", "action": "apply", "owner": "group:default/team-a",
		},
	}, &task)
	if err != nil {
		return err
	}
	if err := g.follow(ctx, task.ID, func(line string) { s.say("  %s", line) }); err != nil {
		return err
	}
	return eventually(ctx, g.demoIsReady)
}

func (g *guest) call(ctx context.Context, method, route string, in, out any) error {
	return callJSON(ctx, method, g.portalURL+"/api"+route, "Bearer "+g.token, in, out)
}

func (g *guest) signIn(ctx context.Context) error {
	var session struct{ BackstageIdentity struct{ Token string } }
	err := callJSON(ctx, http.MethodGet, g.portalURL+"/api/auth/guest/refresh", "", nil, &session)
	g.token = session.BackstageIdentity.Token
	return err
}

// follow passes on a task's log until the task ends.
func (g *guest) follow(ctx context.Context, taskID string, show func(string)) error {
	for after := 0; ; {
		var events []struct {
			ID   int
			Type string
			Body struct {
				Message string
				Error   *struct{ Message string }
			}
		}
		route := fmt.Sprintf("/scaffolder/v2/tasks/%s/events?after=%d", taskID, after)
		if err := g.call(ctx, http.MethodGet, route, nil, &events); err != nil {
			return err
		}
		for _, event := range events {
			after = event.ID
			switch {
			case event.Type != "completion":
				show(logPrefix.ReplaceAllString(strings.TrimSpace(event.Body.Message), ""))
			case event.Body.Error != nil:
				return fmt.Errorf("the task failed: %s", event.Body.Error.Message)
			default:
				return nil
			}
		}
	}
}

func (g *guest) demoIsReady(ctx context.Context) error {
	var entity struct {
		Metadata struct{ Labels map[string]string }
	}
	if err := g.call(ctx, http.MethodGet, "/catalog/entities/by-name/resource/default/"+demoName, nil, &entity); err != nil {
		return err
	}
	if status := entity.Metadata.Labels["rigger/status"]; status != "ready" {
		return fmt.Errorf("the entity's status is %q", status)
	}
	return nil
}
