package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func scanned(t *testing.T, change func(*config.Scanner)) *st.World {
	scanner := st.Scanner()
	change(&scanner)
	return st.Staged(t, config.Environment{}, func(c *config.Config) { c.Scanners = []config.Scanner{scanner} })
}

func asShipped(*config.Scanner) {}

func inDev(name string) resource.Request { return st.VM(name, "dev", st.Sized("t3.micro")) }

func TestAFindingInformsHoldsOrDeniesByItsSeverity(t *testing.T) {
	w := scanned(t, asShipped)
	for severity, status := range map[resource.Severity]resource.RunStatus{
		"low": resource.RunSucceeded, "medium": resource.RunSucceeded, "high": resource.RunWaiting,
		"critical": resource.RunFailed, "unheard-of": resource.RunFailed,
	} {
		// What a worker says of the effect does not count.
		finding := st.Finding("R1", severity)
		finding.Effect, finding.Exception = resource.FindingInforms, &resource.Exception{Reason: "Trust me."}
		w.Finds(finding)
		run := w.Once(inDev(string(severity)), status)
		require.Len(t, run.Plan.Findings, 1)
		require.Nil(t, run.Plan.Findings[0].Exception)
		if status == resource.RunFailed {
			require.Equal(t, resource.CodeDenied, run.Error.Code)
		}
		run.Conceal()
		require.Empty(t, run.Plan.Findings)
	}
}

func TestAnApprovalIsForTheFindingsThatWereShown(t *testing.T) {
	w := scanned(t, asShipped)
	first, twice := st.Finding("R1", "high"), st.Finding("R1", "high")
	twice.Count = 2
	w.Finds(first)
	run := w.Once(inDev("web"), resource.RunWaiting)
	for _, more := range [][]resource.Finding{{twice}, {twice, st.Finding("R2", "high")}} {
		require.NoError(t, w.Approve(st.LeadA, run))
		w.Finds(more...)
		run = w.Ends(st.Completes, resource.RunWaiting)
		require.Len(t, run.Approval.Reasons, len(more))
	}
	require.NoError(t, w.Approve(st.LeadA, run))
	w.Finds(twice, st.Finding("R2", "high"), st.Finding("R3", "low"))
	w.Ends(st.Completes, resource.RunSucceeded)
}

func TestAnExceptionCountsWhereAndWhileItSays(t *testing.T) {
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	w := scanned(t, func(s *config.Scanner) {
		s.Exceptions = []config.Exception{
			{Rule: "r1", Resources: []string{"excepted"}, Reason: "It is public.", Approver: "security", Until: day(1)},
			{Rule: "R1", Resources: []string{"ended"}, Until: day(-1)},
			{Rule: "R1", Owners: []string{st.TeamB}, Until: day(1)},
			{Rule: "R1", Environments: []string{"prod"}, Until: day(1)},
			{Rule: "R1", Blueprints: []string{"aws-vpc"}, Until: day(1)},
			{Rule: "R2", Until: day(1)},
		}
	})
	w.Finds(st.Finding("R1", "critical"))
	run := w.Once(inDev("excepted"), resource.RunSucceeded)
	require.Equal(t, &resource.Exception{Reason: "It is public.", Approver: "security", Until: day(1)}, run.Plan.Findings[0].Exception)
	w.Once(inDev("ended"), resource.RunFailed)
}

func TestAScannerWithoutAnAnswerStopsWhatItCouldHaveStopped(t *testing.T) {
	for name, c := range map[string]struct {
		hold, deny string
		answer     resource.ScanResult
		status     resource.RunStatus
	}{
		"denies":      {"never", "critical", resource.ScanResult{Failure: "it hung"}, resource.RunFailed},
		"holds":       {"high", "never", resource.ScanResult{Failure: "it hung"}, resource.RunFailed},
		"informs":     {"never", "never", resource.ScanResult{Failure: "it hung"}, resource.RunSucceeded},
		"omits high":  {"high", "never", resource.ScanResult{Omitted: "high"}, resource.RunFailed},
		"omits a low": {"high", "never", resource.ScanResult{Omitted: "low"}, resource.RunSucceeded},
	} {
		t.Run(name, func(t *testing.T) {
			w := scanned(t, func(s *config.Scanner) { s.Hold, s.Deny = c.hold, c.deny })
			c.answer.Scanner = st.Scanner().Key()
			w.Scan = func(*st.Attempt) []resource.ScanResult { return []resource.ScanResult{c.answer} }
			run := w.Once(inDev("web"), c.status)
			problem := run.Error
			if c.status == resource.RunSucceeded {
				problem = run.Plan.Warnings[0]
			}
			require.Equal(t, resource.CodeScanFailed, problem.Code)
		})
	}
}

func TestAScannerThatComesOrChangesAfterTheClaimMustStillSeeThePlan(t *testing.T) {
	w := scanned(t, asShipped)
	attempt := w.Claimed(st.DevA, inDev("web"))
	revision, err := attempt.Control.Revision(t.Context(), attempt.Lease, 0)
	require.NoError(t, err)
	require.Equal(t, []config.Scanner{st.Scanner()}, revision.Scanners)
	plan, _ := w.Plan(attempt)
	plan.Scans = []resource.ScanResult{{Scanner: st.Scanner().Key()}}
	needed, err := attempt.Judge(t.Context(), plan)
	require.NoError(t, err)
	require.Nil(t, needed)

	w.Govern(func(c *config.Config) {
		stricter := st.Scanner()
		stricter.Command = []string{"lint", "--all"}
		c.Scanners = []config.Scanner{stricter}
	})
	err = attempt.BeginApply(t.Context(), true)
	require.Equal(t, resource.CodeScanFailed, resource.CodeOf(err))
	require.False(t, resource.IsFinal(err), "the next attempt is given the scanner")
}

func TestOnlyAChangeInAScannersEnvironmentsIsScanned(t *testing.T) {
	w := scanned(t, func(s *config.Scanner) { s.Environments = []string{"dev"} })
	w.Finds()
	w.Once(inDev("web"), resource.RunSucceeded)
	w.Scan = nil
	for _, action := range []resource.Action{resource.Apply, resource.Stop, resource.Start, resource.Destroy} {
		w.Once(resource.Request{Name: "web", Action: action}, resource.RunSucceeded)
	}
	w.Once(st.VM("live", "prod", st.Sized("t3.micro")), resource.RunSucceeded)
}

func TestATextThatAScannerWasNotShownHoldsTheRun(t *testing.T) {
	w := scanned(t, func(s *config.Scanner) { s.Hold = "never" })
	w.Scan = func(*st.Attempt) []resource.ScanResult {
		return []resource.ScanResult{{Scanner: st.Scanner().Key(), Obscured: []string{"aws_iam_policy.this"}}}
	}
	run := w.Once(inDev("web"), resource.RunWaiting)
	require.Contains(t, run.Approval.Reasons[0], "A text in aws_iam_policy.this holds a secret")
}
