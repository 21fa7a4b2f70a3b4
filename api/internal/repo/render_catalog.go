package repo

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// entity is a Backstage Resource. It has no status, for which the catalog would reject the file.
type entity struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name        quoted            `yaml:"name"`
		Description quoted            `yaml:"description,omitempty"`
		Labels      map[string]quoted `yaml:"labels,omitempty"`
		Annotations map[string]quoted `yaml:"annotations"`
		Tags        []quoted          `yaml:"tags,omitempty"`
		Links       []link            `yaml:"links,omitempty"`
	} `yaml:"metadata"`
	Spec struct {
		Type         quoted   `yaml:"type"`
		Owner        quoted   `yaml:"owner"`
		DependsOn    []quoted `yaml:"dependsOn,omitempty"`
		System       quoted   `yaml:"system,omitempty"`
		DependencyOf []quoted `yaml:"dependencyOf,omitempty"`
	} `yaml:"spec"`
}

type link struct {
	URL   quoted `yaml:"url"`
	Title string `yaml:"title"`
	Icon  string `yaml:"icon"`
}

// quoted is always written in double quotes. Parsers disagree on which bare words, such as 1e3 or 0o7, are text.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{
		Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(string(q), "\uFFFD"),
	}, nil
}

func catalogInfo(res *resource.Resource, spec resource.Spec, entityType string, links []link, parts ...Part) []byte {
	e := entity{APIVersion: "backstage.io/v1alpha1", Kind: "Resource"}
	e.Metadata.Name = quoted(res.Name)
	e.Metadata.Description = quoted(spec.Description)
	e.Metadata.Annotations = map[string]quoted{
		"github.com/project-slug": quoted(res.Repo.Owner + "/" + res.Repo.Name),
		"rigger/id":               quoted(res.ID),
	}
	if parts != nil {
		e.Metadata.Annotations["rigger/member-types"] = quoted(memberTypes(parts))
	}
	for _, tag := range spec.Tags {
		e.Metadata.Tags = append(e.Metadata.Tags, quoted(tag))
	}
	e.Metadata.Links = links
	if res.Environment != "" {
		e.Metadata.Labels = map[string]quoted{"rigger/environment": quoted(res.Environment)}
	}
	e.Spec.System = quoted(spec.System)
	if spec.Component != "" {
		e.Spec.DependencyOf = []quoted{quoted(spec.Component)}
	}
	e.Spec.Type = quoted(entityType)
	e.Spec.Owner = quoted(spec.Owner)
	for _, reference := range spec.References {
		name, _, _ := strings.Cut(reference, ".")
		e.Spec.DependsOn = append(e.Spec.DependsOn, quoted("resource:default/"+name))
	}
	slices.Sort(e.Spec.DependsOn)
	e.Spec.DependsOn = slices.Compact(e.Spec.DependsOn)

	text, _ := yaml.Marshal(e, 2) // Valid text in a fixed structure always encodes.
	return text
}

// portalLinks returns the resource's own page and then the fleet's, or nothing without a portal.
func portalLinks(res *resource.Resource, appURL string) []link {
	base := strings.TrimRight(appURL, "/")
	if base == "" {
		return nil
	}
	return []link{
		{URL: quoted(base + "/catalog/default/resource/" + res.Name), Title: "Status and runs", Icon: "dashboard"},
		{URL: quoted(base + "/rigger"), Title: "All resources", Icon: "catalog"},
	}
}
