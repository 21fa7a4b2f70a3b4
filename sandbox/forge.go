package sandbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/config"
)

func (o *Options) checkForge() error {
	switch o.Forge = strings.ToLower(strings.TrimSpace(o.Forge)); o.Forge {
	case "":
		o.Forge = "gitea"
	case "gitea", "github":
	default:
		return fmt.Errorf("the forge is %q; use gitea or github", o.Forge)
	}
	return nil
}

// openForge puts GitHub before Gitea if that was asked for, and makes the forge known to Rigger and in Info.
func (s *Sandbox) openForge(ctx context.Context, forge *config.Forge) (err error) {
	s.GitKind, s.GitURL, s.GitAPIURL = s.options.Forge, s.Gitea.URL, s.Gitea.URL+"/api/v1"
	if s.GitKind == "github" {
		s.GitHub, err = StartGitHub(s.Gitea, s.folder.path(runFolder))
		if err != nil {
			return err
		}
		s.GitHub.Use(forge)
		s.GitURL, s.GitAPIURL = s.GitHub.URL, s.GitHub.URL+"/api/v3"
	}
	s.GitOrg, s.GitUser, s.GitPassword = s.Gitea.Org, forgeUser, s.Gitea.Password
	s.GitToken, err = s.Gitea.AddUser(ctx, forgeUser)
	return err
}

func (s *Sandbox) addWebhook(ctx context.Context) error {
	url, secret := s.APIURL+"/webhooks/forge", s.Config.Forge.WebhookSecret
	if s.GitHub != nil {
		return s.GitHub.AddWebhook(ctx, url, secret)
	}
	return s.Gitea.AddWebhook(ctx, url, secret)
}

// portalForge returns the variables from which the portal configures its integration.
func (s *Sandbox) portalForge() []string {
	prefix := strings.ToUpper(s.GitKind)
	return []string{prefix + "_URL=" + s.Config.Forge.URL, prefix + "_TOKEN=" + s.Gitea.Token}
}
