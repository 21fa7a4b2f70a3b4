package scan

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

type values = map[string]any

const clean = `echo '{"runs":[{"results":[]}]}'`

var noSecrets = Texts{Secret: func(string) bool { return false }, Public: func(string) bool { return false }}

func script(text string) config.Scanner {
	return config.Scanner{
		Name: "lint", Command: []string{"sh", "-c", text, "sh", "{plan}"}, Timeout: time.Minute, Hold: "high", Deny: "critical",
	}
}

func object(address string, before, after any) *tfjson.ResourceChange {
	kind, name, _ := strings.Cut(address, ".")
	return &tfjson.ResourceChange{
		Address: address, Mode: tfjson.ManagedResourceMode, Type: kind, Name: name,
		Change: &tfjson.Change{Before: before, After: after},
	}
}

func planOf(objects ...*tfjson.ResourceChange) *Plan {
	var changes []resource.Change
	for _, o := range objects {
		if o.Change.After == nil {
			changes = append(changes, resource.Change{Address: o.Address, Action: resource.Delete})
		} else if fmt.Sprint(o.Change.Before) != fmt.Sprint(o.Change.After) {
			changes = append(changes, resource.Change{Address: o.Address, Action: resource.Update})
		}
	}
	return NewPlan(&tfjson.Plan{FormatVersion: "1.2", TerraformVersion: "1.15.5", ResourceChanges: objects}, changes, noSecrets)
}

func run(t *testing.T, scanner config.Scanner, plan *Plan) resource.ScanResult {
	return Job{Plan: plan, Resource: &resource.Resource{}}.Run(t.Context(), []config.Scanner{scanner})[0]
}

func TestWhateverIsNoWholeAnswerIsAFailure(t *testing.T) {
	for text, want := range map[string]string{
		clean:                             "",
		clean + "; echo oops >&2; exit 3": "it failed (exit status 3) oops",
		clean + "; echo Unreadable >&2":   `it said "Unreadable"`,
		"true":                            "no SARIF",
		"echo '{}'":                       "no SARIF",
		`echo '{"runs":[{}]}'`:            "no list of results",
		"head -c 17000000 /dev/zero":      "more than 16 MiB",
		`echo '{"runs":[{"results":[],"invocations":[{"executionSuccessful":false}]}]}'`: "the scan failed",
	} {
		scanner := script(text)
		scanner.FailsOn = []string{"Unreadable"}
		failure := run(t, scanner, sample()).Failure
		require.Contains(t, failure, want, text)
		require.Equal(t, want == "", failure == "", failure)
	}
	hangs := script(clean + "; sleep 600")
	hangs.Timeout = time.Second
	require.Contains(t, run(t, hangs, sample()).Failure, "did not end within 1s")
	require.ErrorContains(t, Try(t.Context(), confine.Rules{}, config.Scanner{Command: []string{"not-installed"}}), "no program")
}

func TestAScannerGetsThePlanAndNothingOfTheWorkers(t *testing.T) {
	t.Setenv("WORKERS_TOKEN", "secret")
	checks := `cmp - "$1" && test -z "$WORKERS_TOKEN"`
	if confine.Status().Level != confine.None {
		private := filepath.Join(t.TempDir(), "rigger.yaml")
		require.NoError(t, os.WriteFile(private, nil, 0o600))
		checks += " && ! cat " + private
	}
	require.Empty(t, run(t, script(checks+" && "+clean), sample()).Failure)
}

func TestThePlanHasNoSecret(t *testing.T) {
	var raw tfjson.Plan
	require.NoError(t, json.Unmarshal([]byte(`{"format_version": "1.2",
	  "variables": {"token": {"value": "SECRET-variable"}},
	  "output_changes": {"url": {"after": "SECRET-output"}},
	  "resource_changes": [{"address": "a.b", "mode": "managed", "change": {
	    "before": {"password": "SECRET-former"}, "before_sensitive": {"password": true},
	    "after": {"password": "SECRET-marked", "arn": "arn:SECRET-marked", "all": {"SECRET-input": 1}, "acl": "public-read",
	      "pin": "public-read"},
	    "after_sensitive": {"password": true, "pin": true}, "importing": {"id": "SECRET-id"}}}],
	  "prior_state": {"format_version": "1.0", "values": {"root_module": {"resources": [
	    {"address": "a.untargeted", "mode": "managed", "values": {"key": "SECRET-held", "size": "large"},
	     "sensitive_values": {"key": true}}]}}},
	  "configuration": {
	    "provider_config": {"p": {"expressions": {"token": {"constant_value": "SECRET-provider"}}}},
	    "root_module": {"variables": {"token": {"default": "SECRET-default"}}, "resources": [{"address": "a.b", "mode": "managed",
	      "expressions": {"block": [{"key": {"constant_value": "SECRET-code"}}], "id": {"references": ["a.c.id"]}}}]}}}`), &raw))
	plan := NewPlan(&raw, nil, Texts{
		Secret: func(text string) bool { return text == "SECRET-input" },
		Public: func(text string) bool { return text == "public-read" },
	})
	require.NotContains(t, string(plan.whole())+string(plan.before()), "SECRET")
	for _, kept := range []string{`"acl":"public-read"`, `"size":"large"`, `"a.c.id"`} {
		require.Contains(t, string(plan.whole()), kept)
	}
	require.NotContains(t, string(plan.whole()), `"pin"`)
	require.Equal(t, []string{"a.b"}, plan.obscured)
}

func TestSARIFGivesSeveritiesAndPlainLines(t *testing.T) {
	found, err := readSARIF([]byte(`{"runs": [{"tool": {"driver": {"rules": [
	  {"id": "scored", "properties": {"security-severity": "9.5"}}, {"id": "noted", "defaultConfiguration": {"level": "note"}}]}},
	  "results": [{"ruleId": "scored", "level": "note"}, {"ruleIndex": 1}, {"ruleIndex": 1}, {"ruleId": "passed", "kind": "pass"},
	    {"ruleId": "bare", "ruleIndex": 7, "message": {"text": "a\n\u001bb"}},
	    {"ruleId": "erred", "level": "error", "locations": [{"logicalLocations": [{"fullyQualifiedName": "a.b"}]}]}]}]}`))
	require.NoError(t, err)
	require.Equal(t, tally{
		{Rule: "scored", Severity: "critical"}: 1, {Rule: "noted", Severity: "low"}: 2,
		{Rule: "bare", Severity: "medium", Message: "a b"}: 1, {Rule: "erred", Severity: "high", Address: "a.b"}: 1,
	}, found)
}

func TestTheLeastSevereOfTooManyFindingsAreLeftOut(t *testing.T) {
	scan := run(t, script(`echo '{"runs":[{"results":['; seq -f '{"ruleId":"%g"},' 300; echo '{"level":"error"}]}]}'`), sample())
	require.Len(t, scan.Findings, resource.MaxFindings)
	require.Equal(t, resource.SeverityHigh, scan.Findings[0].Severity)
	require.Equal(t, resource.SeverityMedium, scan.Omitted)
}

func TestOnlyWhatARunLeavesAloneIsStanding(t *testing.T) {
	// It objects once to each open door, and to a plan with a house and no lock.
	scanner := script(`planned=$(sed 's/"resource_changes".*//' "$1"); echo '{"runs":[{"results":['
	  echo "$planned" | grep -o '"door":"open"' | sed 's/.*/{"ruleId":"open","level":"error"},/'
	  for n in 1 2; do case $planned in *a.lock$n*) ;; *a.house$n*) echo '{"ruleId":"unlocked","level":"error"},';; esac; done
	  echo '{"kind":"pass"}]}]}'`)
	open, shut := values{"door": "open"}, values{"door": "shut"}
	for name, c := range map[string]struct {
		plan            *Plan
		standing, fresh int
	}{
		"one of two is mended": {planOf(object("a.x", open, open), object("a.y", open, shut)), 1, 0},
		"another is opened":    {planOf(object("a.x", open, open), object("a.y", shut, open)), 1, 1},
		"two change places":    {planOf(object("a.x", open, nil), object("a.y", shut, open), object("a.z", shut, shut)), 0, 1},
		"the lock is deleted":  {planOf(object("a.house1", shut, shut), object("a.lock1", shut, nil)), 0, 1},
		"the lock is moved": {planOf(
			object("a.house1", shut, shut), object("a.house2", shut, shut), object("a.lock1", shut, nil), object("a.lock2", nil, shut),
		), 0, 1},
	} {
		scan, counts := run(t, scanner, c.plan), map[bool]int{}
		require.Empty(t, scan.Failure)
		for _, finding := range scan.Findings {
			counts[finding.Standing] += finding.Count
		}
		require.Equal(t, []int{c.standing, c.fresh}, []int{counts[true], counts[false]}, name)
	}
}

func TestNoTextKeepsTrivyFromReadingAPlan(t *testing.T) {
	trivy, err := sandboxtest.Tools(t).Trivy()
	require.NoError(t, err)
	bucket := values{"tags": values{}}
	for i, text := range []string{
		"cat <<EOF\na\nEOF\necho \"", "a\r\n EOF \r\n\"", "EOF\n\"", "a\x01\u00a0\\", "${a", "$${a $$${b", "%{ if", "%%{ a", "a\n${b:-c} $${d %{",
		"a #trivy:ignore:* b", "a\n#trivy:ignore:*\n",
	} {
		bucket[fmt.Sprint("text", i)], bucket[fmt.Sprint("list", i)] = text, []any{text, text}
		bucket["tags"].(values)[text] = text
	}
	scan := run(t, trivy, planOf(object("aws_s3_bucket.this", nil, bucket)))
	require.Empty(t, scan.Failure)
	require.Contains(t, scan.Findings, resource.Finding{
		Rule: "AWS-0086", Severity: "high", Count: 1, Message: "No public access block so not blocking public acls",
	})
}

func TestTrivySeesEveryBlockOfEveryCountedObject(t *testing.T) {
	trivy, err := sandboxtest.Tools(t).Trivy()
	require.NoError(t, err)
	rule := func(from string) values {
		return values{"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": []any{from}}
	}
	var objects []*tfjson.ResourceChange
	for i, from := range []string{"10.0.0.0/8", "0.0.0.0/0", "0.0.0.0/0"} {
		group := object("aws_security_group.this", nil, values{"ingress": []any{rule("10.0.0.0/8"), rule(from)}})
		group.ModuleAddress, group.Index = `module.site["a"].module.net`, i
		group.Address = fmt.Sprintf("%s.%s[%d]", group.ModuleAddress, group.Address, i)
		objects = append(objects, group)
	}
	scan := run(t, trivy, planOf(objects...))
	require.Empty(t, scan.Failure)
	var open int
	for _, finding := range scan.Findings {
		if finding.Rule == "AWS-0107" {
			open += finding.Count
		}
	}
	require.Equal(t, 2, open)
}
