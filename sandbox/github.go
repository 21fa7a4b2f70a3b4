package sandbox

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"

	"github.com/rigger/rigger/deploy"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/githubfront"
)

// GitHub is a forge in GitHub's shape, with Rigger's App installed in its organization. Its repositories, users and
// teams are those of a Gitea, and that Gitea's tokens serve as personal access tokens.
type GitHub struct {
	*githubfront.Front
	gitea   *Gitea
	keyFile string
}

// StartGitHub starts one in front of gitea, with the App's key in dir.
func StartGitHub(gitea *Gitea, dir string) (_ *GitHub, err error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	g := &GitHub{gitea: gitea, keyFile: filepath.Join(dir, "github-app.pem")}
	g.Front, err = githubfront.Start(githubfront.Options{
		Address: address, Gitea: gitea.URL, User: gitea.User, Token: gitea.Token, Org: gitea.Org, Manifest: deploy.GitHubApp,
	})
	if err != nil {
		return nil, err
	}
	defer closeOnError(&err, g.Close)
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(g.Key)})
	return g, os.WriteFile(g.keyFile, key, 0o600)
}

// Use points forge settings at this GitHub, as its App.
func (g *GitHub) Use(forge *config.Forge) {
	forge.Kind, forge.URL, forge.Organization, forge.Token = "github", g.URL, g.gitea.Org, ""
	forge.App = config.GitHubApp{
		ID: githubfront.AppID, InstallationID: githubfront.InstallationID, PrivateKeyFile: g.keyFile,
	}
}

// AddWebhook delivers the App's events to url, signed with secret.
func (g *GitHub) AddWebhook(ctx context.Context, url, secret string) error {
	return g.gitea.AddWebhook(ctx, g.Relay(url, secret), "")
}
