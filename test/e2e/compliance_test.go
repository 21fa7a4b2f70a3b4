package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileIsTriedAgainstARealState(t *testing.T) {
	s := sharedStack(t)
	s.do(bucket("tried"))
	file := filepath.Join(t.TempDir(), "rigger.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`
database: {url: "${NOT_SET_HERE}"}
rules:
  - name: locked-buckets
    when: >
      resource.name == "tried" &&
      plan.objects.exists(o, o.action != "none" && o.type == "aws_s3_bucket" && !o.values.object_lock_enabled)
    effect: review
    message: Its objects are not locked.
`), 0o600))

	stdout, stderr, code := s.cli(s.admin, "guardrails", "try", file, "--exit-code")
	require.Equal(t, 9, code, stderr)
	require.Regexp(t, `new +team-a +tried +review +locked-buckets`, stdout)
	_, _, code = s.cli(s.a, "guardrails", "try", file)
	require.Equal(t, 3, code)

	stdout, stderr, code = s.cli(s.a, "compliance", "--owner", "Team-A")
	require.Zero(t, code, stderr)
	require.Regexp(t, `team-a +[1-9]`, stdout)
	require.NotContains(t, stdout, "tried")
}
