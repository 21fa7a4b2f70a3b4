// Package pulumi holds no code. Pulumi's dynamic bridge serves the Terraform provider, and the test here shows that
// it does.
package pulumi
