package source

import (
	"context"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-getter/v2"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// CodeUnreachable means that publishing could not fetch a module.
// Next step: check its address, and your own access to it.
const CodeUnreachable = "source_unreachable"

const (
	fetchTimeout = 10 * time.Minute
	// An archive may hold much that the bundle leaves out.
	maxArchiveFiles = 50 * blueprint.MaxFiles
	maxArchiveBytes = 32 * blueprint.MaxBytes
)

// secretInAddress matches a password, a token in place of a user, or a key.
var secretInAddress = regexp.MustCompile(`://[^/@]+:[^/@]*@|https?://[^/@]{20,}@|[?&]sshkey=`)

// fetch downloads the package at an address once, and returns the folder in it that the address names.
func (g *gatherer) fetch(ctx context.Context, address, version string) (place, error) {
	if secretInAddress.MatchString(address) {
		return place{}, resource.Errorf(blueprint.CodeInvalid,
			"A module's address holds a password or a key, which the blueprint would keep.").
			WithHint("Take it out, and let git's credential helper or an SSH agent supply it.")
	}
	name, dir := getter.SourceDirSubdir(address)
	location, label, key := name, "", name
	if parts := registryAddress.FindStringSubmatch(name); parts != nil && !forges[parts[1]] {
		var err error
		location, label, err = askRegistry(ctx, parts[1], path.Join(parts[2:5]...), version)
		if err != nil {
			return place{}, err
		}
		var inner string
		location, inner = getter.SourceDirSubdir(location)
		dir, key = path.Join(inner, dir), name+"@"+label
	} else if version != "" {
		return place{}, resource.Errorf(blueprint.CodeInvalid, "%s is not in a registry, so it takes no version.", name).
			WithHint("End a git address in ?ref=TAG.")
	} else if _, query, ok := strings.Cut(name, "?"); ok {
		values, _ := url.ParseQuery(query)
		label = values.Get("ref")
	}
	p := g.packages[key]
	if p == nil {
		into := filepath.Join(g.scratch, strconv.Itoa(len(g.packages)))
		err := download(ctx, location, into)
		if err != nil {
			return place{}, resource.Errorf(CodeUnreachable, "%s could not be fetched: %s.",
				name, strings.Join(strings.Fields(err.Error()), " ")).
				WithHint("Check the address, and that you can reach it from here.")
		}
		p, err = g.open(key, name, into)
		if err != nil {
			return place{}, err
		}
		p.label = label
	}
	// An archive's one folder is often given as *.
	matches, _ := fs.Glob(p.files, path.Clean("./"+dir))
	if len(matches) != 1 {
		return place{}, resource.Errorf(blueprint.CodeInvalid, "%s has no folder %s.", name, dir)
	}
	return place{p, matches[0]}, nil
}

// download knows git and archives over HTTP. It copies no local folder, which a fetched module could otherwise name.
func download(ctx context.Context, address, into string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := getter.Client{
		Getters: []getter.Getter{
			&getter.GitGetter{Detectors: []getter.Detector{
				new(getter.GitHubDetector), new(getter.GitDetector), new(getter.GitLabDetector),
			}},
			&getter.HttpGetter{Netrc: true, XTerraformGetDisabled: true, DoNotCheckHeadFirst: true, MaxBytes: maxArchiveBytes},
		},
		Decompressors: getter.LimitedDecompressors(maxArchiveFiles, maxArchiveBytes),
	}
	_, err := client.Get(ctx, &getter.Request{Src: address, Dst: into, GetMode: getter.ModeDir})
	return err
}
