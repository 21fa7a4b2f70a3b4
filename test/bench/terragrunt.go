package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/client"
)

const terragruntDependency = `dependency %[1]q {
  config_path = "../%[1]s"
}

inputs = {
  %[2]s = dependency.%[1]s.outputs.%[3]s
}
`

// terragrunt times run --all apply on a unit for each part, with the advantages of a plainJob. Terragrunt starts every
// unit whose dependencies are there.
func (r *rig) terragrunt(ctx context.Context, name string, parts []part) (cost, error) {
	engine, err := r.baselineEngine(ctx)
	if err != nil {
		return cost{}, err
	}
	root, err := os.MkdirTemp(r.session.dir, "terragrunt-")
	if err != nil {
		return cost{}, err
	}
	for _, p := range parts {
		var settings []byte
		if p.input != "" {
			source, output, _ := strings.Cut(p.reference, ".")
			settings = fmt.Appendf(nil, terragruntDependency, source, p.input, output)
		}
		request := client.Request{
			Name: name + "-" + p.key, Blueprint: p.blueprint, Region: region, Owner: owner, Inputs: p.inputs,
		}
		unit, err := r.newPlainJob(engine, request, map[string][]byte{"terragrunt.hcl": settings})
		if err != nil {
			return cost{}, err
		}
		if err := os.Rename(unit.dir, filepath.Join(root, p.key)); err != nil {
			return cost{}, err
		}
	}
	program := filepath.Join(string(r.Tools), "bench", "bin", "terragrunt")
	return r.pipeline(ctx, root, program, "run", "--all", "--non-interactive", "--tf-path", r.Tools.Bin(engine), "apply")
}
