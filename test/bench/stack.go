package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/sandbox"
)

func init() { benchmarks["stack"] = stack }

// part is one resource of a service. Its input, if it names one, takes the output that reference names as PART.OUTPUT.
type part struct {
	key, blueprint   string
	inputs           map[string]any
	input, reference string
}

// service is what Rigger and Terragrunt both make. Rigger's time may be at most limit times Terragrunt's.
type service struct {
	name, title string
	parts       []part
	limit       float64
	rounds      int
}

// stack times a service as a stack, as a file and with Terragrunt. Rigger's times are those of its command line.
func stack(ctx context.Context, s *session) (rows []row, _ error) {
	small := map[string]any{"instance_type": "t3.micro"}
	five := []part{
		{key: "network", blueprint: "aws-vpc"},
		{"web", "aws-ec2", small, "subnet_id", "network.private_subnet_id"},
		{"jobs", "aws-ec2", small, "subnet_id", "network.private_subnet_id"},
		{key: "queue", blueprint: "aws-sqs-queue"},
		{key: "files", blueprint: "aws-s3-bucket"},
	}
	buckets := make([]part, s.size(20, 3))
	for i := range buckets {
		buckets[i] = part{key: fmt.Sprint("b", i), blueprint: "aws-s3-bucket"}
	}
	for _, one := range []service{
		{"five", "A network, two instances, a queue and a bucket", five, 0.75, s.size(3, 1)},
		{"many", fmt.Sprint(len(buckets), " buckets"), buckets, 0.25, 1},
	} {
		compared, err := one.compare(ctx, s)
		if err != nil {
			return rows, err
		}
		rows = append(rows, compared...)
	}
	return rows, nil
}

func (v service) compare(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := r.warmUp(ctx); err != nil {
		return nil, err
	}
	if err := v.publish(ctx, r); err != nil {
		return nil, err
	}
	ways := []struct {
		name   string
		create func(context.Context, *rig, string) (cost, error)
	}{{"stack", v.asStack}, {"file", v.asFile}, {"terragrunt", v.withTerragrunt}}
	took := map[string][]cost{}
	for round := range v.rounds {
		for _, way := range ways {
			spent, err := way.create(ctx, r, fmt.Sprint(way.name, round))
			if err != nil {
				return nil, err
			}
			log.Printf("%s, %s: %s", v.title, way.name, spent)
			took[way.name] = append(took[way.name], spent)
		}
	}
	baseline := medianCost(took["terragrunt"]).wall
	return []row{
		share(v.title+" as a stack, against Terragrunt", medianCost(took["stack"]).wall, baseline, v.limit),
		share("The same by apply -f", medianCost(took["file"]).wall, baseline, v.limit),
	}, nil
}

// declared describes the part as a manifest or a file does. prefix goes before the name of the part that it refers to.
func (p part) declared(prefix string) map[string]any {
	fields := map[string]any{"blueprint": p.blueprint}
	if p.inputs != nil {
		fields["inputs"] = p.inputs
	}
	if p.input != "" {
		fields["references"] = map[string]string{p.input: prefix + p.reference}
	}
	return fields
}

func (v service) publish(ctx context.Context, r *rig) error {
	members := map[string]any{}
	for _, p := range v.parts {
		members[p.key] = p.declared("")
	}
	manifest, err := r.writeYAML(blueprint.ManifestFile, map[string]any{"name": v.name, "members": members})
	if err != nil {
		return err
	}
	return r.command(ctx, "blueprint", "publish", filepath.Dir(manifest))
}

func (v service) asStack(ctx context.Context, r *rig, name string) (cost, error) {
	return r.measure(len(v.parts), func() error {
		return r.command(ctx, "apply", name, "--blueprint", v.name, "--region", region, "--owner", owner)
	})
}

func (v service) asFile(ctx context.Context, r *rig, name string) (cost, error) {
	var documents []map[string]any
	for _, p := range v.parts {
		document := p.declared(name + "-")
		document["name"], document["region"], document["owner"] = name+"-"+p.key, region, owner
		documents = append(documents, document)
	}
	file, err := r.writeYAML("resources.yaml", documents...)
	if err != nil {
		return cost{}, err
	}
	return r.measure(len(v.parts), func() error { return r.command(ctx, "apply", "-f", file) })
}

func (v service) withTerragrunt(ctx context.Context, r *rig, name string) (cost, error) {
	return r.terragrunt(ctx, name, v.parts)
}

// writeYAML puts a file into a new folder, and returns its path. Each document is JSON, which is YAML too.
func (r *rig) writeYAML(name string, documents ...map[string]any) (string, error) {
	var texts []string
	for _, document := range documents {
		text, err := json.Marshal(document)
		if err != nil {
			return "", err
		}
		texts = append(texts, string(text))
	}
	dir, err := os.MkdirTemp(r.session.dir, "yaml-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, []byte(strings.Join(texts, "\n---\n")), 0o600)
}
