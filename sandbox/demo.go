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
	err := s.RunTemplate(ctx, "aws-ec2", fields{
		"name": demoName, "region": homeRegion, "instanceType": "t3.micro",
		"action": "apply", "owner": "group:default/team-a",
	}, nil)
	if err != nil {
		return err
	}
	return s.AwaitEntity(ctx, demoName, "ready")
}

// RunTemplate submits a template's form as the portal's guest, and follows the task to its end.
func (s *Sandbox) RunTemplate(
	ctx context.Context, template string, values map[string]any, secrets map[string]string,
) error {
	g, err := s.signIn(ctx)
	if err != nil {
		return err
	}
	err = eventually(ctx, func(ctx context.Context) error {
		return g.call(ctx, http.MethodGet, "/catalog/entities/by-name/template/default/"+template, nil, nil)
	})
	if err != nil {
		return fmt.Errorf("waiting for the template: %w", err)
	}

	var task struct{ ID string }
	form := fields{"templateRef": "template:default/" + template, "values": values}
	for name, secret := range secrets {
		// The form fills a secret's place with asterisks, which satisfy the template's schema.
		values[name], form["secrets"] = strings.Repeat("*", len(secret)), secrets
	}
	if err := g.call(ctx, http.MethodPost, "/scaffolder/v2/tasks", form, &task); err != nil {
		return err
	}
	return g.follow(ctx, task.ID, func(line string) { s.say("  %s", line) })
}

// AwaitEntity waits until the catalog shows a resource with a status.
func (s *Sandbox) AwaitEntity(ctx context.Context, name, status string) error {
	g, err := s.signIn(ctx)
	if err != nil {
		return err
	}
	return eventually(ctx, func(ctx context.Context) error {
		var entity struct {
			Metadata struct{ Labels map[string]string }
		}
		if err := g.call(ctx, http.MethodGet, "/catalog/entities/by-name/resource/default/"+name, nil, &entity); err != nil {
			return err
		}
		if shown := entity.Metadata.Labels["rigger/status"]; shown != status {
			return fmt.Errorf("the entity's status is %q", shown)
		}
		return nil
	})
}

func (s *Sandbox) signIn(ctx context.Context) (*guest, error) {
	g := &guest{portalURL: s.PortalURL}
	if err := eventually(ctx, g.signIn); err != nil {
		return nil, fmt.Errorf("signing in: %w", err)
	}
	return g, nil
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
