// Package templates holds the blueprints that ship inside the binary.
package templates

import "embed"

// FS has one folder a blueprint. The patterns name files, so that what a local `terraform init` leaves behind is never
// built in.
//
//go:embed */blueprint.yaml */module/*.tf
var FS embed.FS
