package vaultiam

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed policies/services.json
var servicesJSON []byte

// Service is a group of Terraform types that one set of rights serves.
type Service struct {
	Name string
	// Types matches their names after aws_. The first service that matches has the type.
	Types string
	// Probe is an action that a role which can manage them has.
	Probe string
	// Shipped is set if the roles have the rights without being asked to.
	Shipped     bool
	Read, Write []string
}

var services = sync.OnceValue(func() (all []Service) {
	if err := json.Unmarshal(servicesJSON, &all); err != nil {
		panic(fmt.Errorf("reading the embedded services: %w", err))
	}
	return all
})

// Need is a service with those of its types that a module has.
type Need struct {
	Service
	Used []string
}

func (n Need) String() string { return fmt.Sprintf("%s (%s)", n.Name, strings.Join(n.Used, ", ")) }

// Remedy says how a role gets the service's rights.
func (n Need) Remedy() string {
	switch {
	case n.Shipped:
		return "Apply deploy/vault-iam again."
	case n.Name == "iam":
		return "If the module makes those, set iam_boundary_arn in deploy/vault-iam. For aws-iam-role, set service_roles."
	}
	return fmt.Sprintf("If the module makes those, add %q to services in deploy/vault-iam.", n.Name)
}

// Needs sorts the AWS provider's types into services, and returns those that belong to none.
func Needs(objectTypes []string) (needs []Need, unknown []string) {
	unknown = slices.DeleteFunc(slices.Clone(objectTypes), func(kind string) bool {
		return !strings.HasPrefix(kind, "aws")
	})
	for _, service := range services() {
		need, has := Need{Service: service}, regexp.MustCompile("^aws_("+service.Types+")$").MatchString
		unknown = slices.DeleteFunc(unknown, func(kind string) bool {
			if has(kind) {
				need.Used = append(need.Used, kind)
			}
			return has(kind)
		})
		if need.Used != nil {
			needs = append(needs, need)
		}
	}
	return needs, unknown
}

// ServiceActions returns what the plan role, or else the apply role, may do once every service is opted into.
func ServiceActions(readOnly bool) (actions []string) {
	for _, service := range services() {
		actions = append(actions, service.Read...)
		if !readOnly {
			actions = append(actions, service.Write...)
		}
	}
	return actions
}
