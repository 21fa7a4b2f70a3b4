package terraform

import (
	"bytes"
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	amazon "github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	refuse := func(call string, status int, code string) func(*fixture) {
		return func(f *fixture) {
			f.proxy.Inject(faultproxy.Action(call), faultproxy.AWSError(status, code, "In AWS's words."), faultproxy.Always)
		}
	}
	inputs := func(text string) func(*fixture) {
		return func(f *fixture) { f.options.Files["terraform.tfvars"] = []byte(text) }
	}
	cases := []struct {
		code, module, mention string
		temporary             bool
		arrange               func(*fixture)
	}{
		{amazon.CodeDenied, "group", "CreateSecurityGroup", false, refuse("CreateSecurityGroup", 403, "UnauthorizedOperation")},
		{amazon.CodeExpiredCredentials, "group", "ExpiredToken", true, refuse("GetCallerIdentity", 403, "ExpiredToken")},
		{amazon.CodeThrottled, "group", "RequestLimitExceeded", true, refuse("CreateSecurityGroup", 503, "RequestLimitExceeded")},
		{amazon.CodeUnavailable, "group", "InternalError", true, refuse("CreateSecurityGroup", 500, "InternalError")},
		{amazon.CodeUnavailable, "group", "refused", true, func(f *fixture) { f.proxy.Close() }},
		{amazon.CodeWrongAccount, "group", "123456789012", false, func(f *fixture) { f.accountID = "210987654321" }},
		{CodeInvalidInput, "group", "at least three characters", false, inputs(`name = "x"`)},
		{amazon.CodeCapacity, "instance", "In AWS's words", false, refuse("RunInstances", 500, "InsufficientInstanceCapacity")},
		{amazon.CodeQuota, "instance", "VcpuLimitExceeded", false, refuse("RunInstances", 400, "VcpuLimitExceeded")},
		{amazon.CodeNoDefaultVPC, "instance", "VPCIdNotSpecified", false, refuse("CreateSecurityGroup", 400, "VPCIdNotSpecified")},
		{amazon.CodeUnsupportedType, "instance", "Unsupported", false, refuse("RunInstances", 400, "Unsupported")},
		{amazon.CodeUnsupportedType, "instance", "t9.nothing", false, inputs(`instance_type = "t9.nothing"`)},
		{amazon.CodeInvalidImage, "instance", "", false, inputs(`ami = "ami-00000000000000000"`)},
		{CodeProviderMissing, "group", "hashicorp/aws", false, func(f *fixture) {
			f.options.Files["versions.tf"] = bytes.ReplaceAll(f.options.Files["versions.tf"], []byte("~> 6.0"), []byte("~> 2.0"))
		}},
		{CodeInvalidBlueprint, "group", "colour", false, func(f *fixture) {
			f.options.Files["typo.tf"] = []byte(`data "aws_region" "this" { colour = "red" }`)
		}},
	}
	for _, c := range cases {
		t.Run(c.code, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.module)
			c.arrange(f)
			w := f.open()
			_, err := w.Plan(t.Context(), PlanOptions{})
			if err == nil {
				err = w.Apply(t.Context())
			}
			known := requireCode(t, err, c.code)
			t.Log(known)
			require.Contains(t, known.Message, c.mention)
			require.Equal(t, c.temporary, known.Temporary)
			require.Contains(t, f.log(), "error ")
		})
	}
}

// deadline is a context whose deadline passes when the test says so.
type deadline struct {
	context.Context
	passed chan struct{}
}

func (d deadline) Done() <-chan struct{} { return d.passed }

func (d deadline) Err() error {
	select {
	case <-d.passed:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

func TestDeadlineNamesWhatTheProviderWasRetrying(t *testing.T) {
	t.Parallel()
	eachPath(t, "instance", func(t *testing.T, f *fixture) {
		f.aws.MaxRetries = 1000
		refusal := faultproxy.AWSError(http.StatusInternalServerError, "InsufficientInstanceCapacity", "None left.")
		f.proxy.Inject(faultproxy.Action("RunInstances"), refusal, faultproxy.Always)
		w := f.open()
		f.plan(w, PlanOptions{})

		ctx, applied := deadline{context.Background(), make(chan struct{})}, make(chan error)
		go func() { applied <- w.Apply(ctx) }()
		require.Eventually(t, func() bool { return w.replies.last() != "" }, patience, tick)
		close(ctx.passed)
		err := <-applied
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.False(t, requireCode(t, err, amazon.CodeCapacity).Temporary)
		require.Contains(t, f.log(), "warn AWS answered InsufficientInstanceCapacity.")
		require.Len(t, f.state().Objects, 1, "the security group is in the state")
	})
}

func TestDeadlineWithoutAKnownCause(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	_, err := newFixture(t, "group").open().Plan(ctx, PlanOptions{})
	_ = requireCode(t, err, CodeTimeout)
}
