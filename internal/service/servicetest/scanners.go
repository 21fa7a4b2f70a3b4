package servicetest

import (
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Scanner returns one with the default settings.
func Scanner() config.Scanner {
	return config.Scanner{Name: "lint", Command: []string{"lint"}, Timeout: time.Minute, Hold: "high", Deny: "critical"}
}

// Finding returns one as a worker reports it.
func Finding(rule string, severity resource.Severity) resource.Finding {
	return resource.Finding{Rule: rule, Severity: severity, Message: "It is open.", Count: 1}
}

// Finds has Scanner find the same in every plan from now on.
func (w *World) Finds(findings ...resource.Finding) {
	w.Scan = func(*Attempt) []resource.ScanResult {
		return []resource.ScanResult{{Scanner: Scanner().Key(), Findings: findings}}
	}
}
