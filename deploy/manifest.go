// Package deploy hands the sandbox the files that ship, so that tests run with the same.
package deploy

import _ "embed"

// GitHubApp is github-app.json.
//
//go:embed github-app.json
var GitHubApp []byte

// Trivy is trivy.yaml.
//
//go:embed trivy.yaml
var Trivy []byte
