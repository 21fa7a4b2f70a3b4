// Package vaultgcp gives the permissions of this module's roles to rigger doctor and the sandbox.
package vaultgcp

import (
	_ "embed"
	"encoding/json"
)

//go:embed permissions.json
var text []byte

// Read is what both service accounts may do, and Write what the one that applies may do as well.
var Read, Write = func() ([]string, []string) { //nolint:revive // One reading of the file gives both.
	var permissions struct{ Read, Write []string }
	if err := json.Unmarshal(text, &permissions); err != nil {
		panic(err)
	}
	return permissions.Read, permissions.Write
}()
