package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox"
)

var vpcSource = flag.String("vpc", "git::https://github.com/terraform-aws-modules/terraform-aws-vpc.git?ref=v6.6.0",
	"the `source` of terraform-aws-modules' vpc")

func init() { benchmarks["vpc"] = publicModule }

const (
	vpcManifest = "name: network\nsource: %q\ninputs: {cidr: {}, azs: {}, private_subnets: {}, public_subnets: {}}\n"
	vpcCall     = `module "vpc" {
  source          = %q
  name            = "plain"
  cidr            = "10.0.0.0/16"
  azs             = ["us-east-1a", "us-east-1b"]
  private_subnets = ["10.0.1.0/24", "10.0.2.0/24"]
  public_subnets  = ["10.0.3.0/24", "10.0.4.0/24"]
}
`
)

// publicModule publishes a module unchanged, and compares a run that has nothing to change.
func publicModule(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	dir, err := os.MkdirTemp(s.dir, "blueprint-")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "blueprint.yaml"),
		fmt.Appendf(nil, vpcManifest, *vpcSource), 0o600); err != nil {
		return nil, err
	}
	if err := r.command(ctx, "blueprint", "publish", dir); err != nil {
		return nil, err
	}
	// OpenTofu would look for the module's provider under its own registry, which the mirror lacks.
	job, err := r.layOut("terraform", map[string][]byte{
		"main.tf":     fmt.Appendf(nil, vpcCall, *vpcSource),
		"provider.tf": fmt.Appendf(nil, providerBlock, region, sandbox.AccountID, "plain", owner),
	})
	if err != nil {
		return nil, err
	}
	return r.compareNoChange(ctx, "The vpc module with nothing to change", client.Request{
		Action: client.Apply, Name: "rigger", Blueprint: "network", Region: region, Owner: owner, Inputs: map[string]any{
			"cidr": "10.0.0.0/16", "azs": []string{"us-east-1a", "us-east-1b"},
			"private_subnets": []string{"10.0.1.0/24", "10.0.2.0/24"}, "public_subnets": []string{"10.0.3.0/24", "10.0.4.0/24"},
		},
	}, job, 5)
}
