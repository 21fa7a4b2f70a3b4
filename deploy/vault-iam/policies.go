// Package vaultiam holds the policies that the Terraform module in this folder installs, so that the sandbox
// enforces the same ones.
package vaultiam

import _ "embed"

var (
	// ApplyPolicy is the IAM policy of the role that applies and destroys.
	//go:embed policies/iam-apply.json
	ApplyPolicy string

	// PlanPolicy is the IAM policy of the role that only reads.
	//go:embed policies/iam-plan.json
	PlanPolicy string

	// ServiceRolesApplyPolicy is what service_roles adds to ApplyPolicy. ${iam} stands for arn:PARTITION:iam::ACCOUNT.
	//go:embed policies/iam-service-roles-apply.json
	ServiceRolesApplyPolicy string

	// ServiceRolesPlanPolicy is the same for PlanPolicy.
	//go:embed policies/iam-service-roles-plan.json
	ServiceRolesPlanPolicy string

	// ServiceBoundary is the permissions boundary of the roles that aws-iam-role makes.
	//go:embed policies/iam-service-boundary.json
	ServiceBoundary string

	// APIPolicy is the API's Vault policy.
	//go:embed policies/vault-api.hcl
	APIPolicy string

	// WorkerPolicy is the worker's Vault policy.
	//go:embed policies/vault-worker.hcl
	WorkerPolicy string

	// ReaderPolicy lets applications read the secrets in the folder that stands for OWNER.
	//go:embed policies/vault-reader.hcl
	ReaderPolicy string
)
