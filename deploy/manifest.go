// Package deploy hands the sandbox the GitHub App's manifest, so that tests run with the shipped permissions.
package deploy

import _ "embed"

// GitHubApp is github-app.json.
//
//go:embed github-app.json
var GitHubApp []byte
