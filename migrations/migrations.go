// Package migrations embeds the SQL that builds Rigger's schema. A released migration is never edited.
package migrations

import "embed"

// FS holds the migrations in goose's format.
//
//go:embed *.sql
var FS embed.FS
