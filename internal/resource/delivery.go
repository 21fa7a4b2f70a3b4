package resource

import (
	"fmt"
	"regexp"
	"strings"
)

// CodeSecretTaken means that the path in Vault holds a secret that is not the resource's own.
// Next step: choose another path.
const CodeSecretTaken = "secret_taken"

// deliveryRoot holds one folder for each owner, in the KV mount.
const deliveryRoot = "rigger/apps/"

const maxVaultPath = 200 // Limit: characters in a path in Vault.

// Each part begins and ends with a letter or a digit, so none can lead out of the owner's folder.
var vaultPathPattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]*[a-z0-9])?(/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)*$`)

// Deliver asks for a resource's outputs to be kept in Vault. In a request, one without a path ends that.
type Deliver struct {
	VaultPath string `json:"vault_path,omitempty"`
}

func (d *Deliver) normalize() (*Deliver, error) {
	if d == nil {
		return nil, nil
	}
	path := Fold(d.VaultPath)
	trimmed := strings.Trim(path, "/")
	if trimmed != "" {
		path = trimmed
	}
	if path != "" && (len(path) > maxVaultPath || !vaultPathPattern.MatchString(path)) {
		return nil, Invalid("deliver.vault_path", "%.80q is not a path within the owner's folder.", d.VaultPath).
			WithHint("Write up to %d letters, digits and ._-, with / between names, such as orders/database.",
				maxVaultPath)
	}
	return &Deliver{VaultPath: path}, nil
}

// OwnerFolder returns the folder of an owner's secrets. No name begins with _, so none lies within another.
func OwnerFolder(owner string) string {
	name, plain := strings.CutPrefix(owner, "group:default/")
	if plain {
		return deliveryRoot + name
	}
	return deliveryRoot + "_" + strings.Replace(owner, ":", "/", 1)
}

// VaultPath is where a Spec has the outputs written, within its owner's folder. It is empty if nowhere.
func (s Spec) VaultPath() string {
	if s.Deliver == nil {
		return s.DefaultVaultPath
	}
	return s.Deliver.VaultPath
}

// SecretPath is that place within the mount.
func (s Spec) SecretPath() string {
	if s.VaultPath() == "" {
		return ""
	}
	return OwnerFolder(s.Owner) + "/" + s.VaultPath()
}

// Delivered is the secret that holds a resource's outputs.
type Delivered struct {
	Mount string   `json:"mount"`
	Path  string   `json:"path"`
	Keys  []string `json:"keys"`
	// Resource is the name that an application's copy of the secret is given.
	Resource string `json:"resource"`
}

// ExternalSecret returns the manifest with which External Secrets copies it into a cluster.
func (d *Delivered) ExternalSecret() string {
	return fmt.Sprintf(`apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: %q
spec:
  refreshInterval: 5m
  secretStoreRef:
    kind: SecretStore
    name: vault # a store with path: %s and version: v2
  dataFrom:
    - extract:
        key: %s
`, d.Resource, d.Mount, d.Path)
}

// VaultAgent returns the block with which Vault Agent keeps it in a file.
func (d *Delivered) VaultAgent() string {
	return fmt.Sprintf(`template {
  destination = "secrets/%s.json"
  perms       = "0600"
  contents    = <<-END
    {{ with secret "%s/data/%s" }}{{ .Data.data | toJSON }}{{ end }}
  END
}
`, d.Resource, d.Mount, d.Path)
}
