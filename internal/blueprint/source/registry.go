package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const (
	publicRegistry = "registry.terraform.io"
	maxReplyBytes  = 32 << 20
)

var (
	// registryAddress matches [HOST/]NAMESPACE/NAME/SYSTEM[//FOLDER].
	registryAddress = regexp.MustCompile(`^(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?([\w-]+)/([\w-]+)/([0-9a-z]+)(//.*)?$`)
	// forges are the hosts whose addresses Terraform takes for git's.
	forges = map[string]bool{"github.com": true, "bitbucket.org": true}
)

// registryClient is replaced by tests, whose registry has a certificate of its own.
var registryClient = http.DefaultClient

// askRegistry follows Terraform's module registry protocol to the newest release that meets a constraint.
func askRegistry(ctx context.Context, host, module, constraint string) (location, release string, err error) {
	host = cmp.Or(strings.ToLower(host), publicRegistry)
	wanted, err := version.NewConstraint(cmp.Or(constraint, ">= 0"))
	if err != nil {
		return "", "", resource.Errorf(blueprint.CodeInvalid,
			"The version %.80q of %s is not a constraint such as ~> 6.0.", constraint, module)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	r := registry{host: host, at: &url.URL{Scheme: "https", Host: host}}
	var services struct {
		Modules string `json:"modules.v1"`
	}
	if _, err := r.get(ctx, "/.well-known/terraform.json", &services); err != nil {
		return "", "", err
	}
	var listing struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	if _, err := r.get(ctx, strings.TrimSuffix(services.Modules, "/")+"/"+module+"/versions", &listing); err != nil {
		return "", "", err
	}
	var newest *version.Version
	for _, entry := range listing.Modules[:min(1, len(listing.Modules))] {
		for _, offered := range entry.Versions {
			if v, err := version.NewVersion(offered.Version); err == nil &&
				wanted.Check(v) && (newest == nil || v.GreaterThan(newest)) {
				newest = v
			}
		}
	}
	if newest == nil {
		return "", "", resource.Errorf(blueprint.CodeInvalid, "%s has no release of %s that meets %s.", host, module, wanted)
	}
	var answer struct{ Location string }
	header, err := r.get(ctx, "./"+newest.Original()+"/download", &answer)
	if err != nil {
		return "", "", err
	}
	location = cmp.Or(answer.Location, header.Get("X-Terraform-Get"))
	if blueprint.IsLocal(location) || strings.HasPrefix(location, "/") {
		if whole, err := r.at.Parse(location); err == nil {
			location = whole.String()
		}
	}
	return location, newest.Original(), nil
}

// registry is one conversation with a host. Each address is relative to the one before.
type registry struct {
	host string
	at   *url.URL
}

func (r *registry) get(ctx context.Context, address string, into any) (http.Header, error) {
	header, err := r.exchange(ctx, address, into)
	if err != nil {
		return nil, resource.Errorf(CodeUnreachable, "The registry %s did not give the module: %v.", r.host, err).
			WithHint("Check the address. For a private registry, run terraform login or set %s.", tokenVariable(r.host))
	}
	return header, nil
}

func (r *registry) exchange(ctx context.Context, address string, into any) (header http.Header, err error) {
	r.at, err = r.at.Parse(address)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.at.String(), nil)
	if err != nil {
		return nil, err
	}
	if token := tokenFor(r.host); token != "" && r.at.Scheme == "https" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := registryClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	switch {
	case reply.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("%s answered %s", r.at.Path, reply.Status)
	case reply.Header.Get("X-Terraform-Get") != "":
		return reply.Header, nil
	}
	return reply.Header, json.NewDecoder(io.LimitReader(reply.Body, maxReplyBytes)).Decode(into)
}

func tokenVariable(host string) string {
	host, _, _ = strings.Cut(host, ":")
	return "TF_TOKEN_" + strings.NewReplacer("-", "__", ".", "_").Replace(host)
}

// tokenFor looks where Terraform does: in the environment, then in the file that terraform login writes.
func tokenFor(host string) string {
	var saved struct {
		Credentials map[string]struct{ Token string }
	}
	home, _ := os.UserHomeDir()
	if text, err := os.ReadFile(filepath.Join(home, ".terraform.d", "credentials.tfrc.json")); err == nil {
		_ = json.Unmarshal(text, &saved) // The registry's refusal says how to sign in.
	}
	return strings.TrimSpace(cmp.Or(os.Getenv(tokenVariable(host)), saved.Credentials[host].Token))
}
