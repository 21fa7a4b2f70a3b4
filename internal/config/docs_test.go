package config_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func readDocs(t *testing.T) (text string) {
	t.Helper()
	for _, page := range []string{"configuration", "guardrails", "environments", "sign-in", "google-cloud"} {
		content, err := os.ReadFile("../../docs/" + page + ".md")
		require.NoError(t, err)
		text += string(content)
	}
	return text
}

func TestDocumentedExamplesLoad(t *testing.T) {
	for _, name := range []string{"DATABASE_URL", "VAULT_SECRET_ID", "GITHUB_TOKEN"} {
		t.Setenv(name, "set")
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDocs(t), -1)
	require.NotEmpty(t, examples)
	whole := mustLoad(t, examples[0][1])
	require.NoError(t, whole.CheckAPI())
	require.NoError(t, whole.CheckWorker())
	for _, example := range examples[1:] {
		mustLoad(t, example[1])
	}
}

func TestEverySettingIsDocumentedWithItsDefault(t *testing.T) {
	docs := readDocs(t)
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		for _, field := range reflect.VisibleFields(v.Type()) {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if name == "" {
				continue
			}
			value := v.FieldByIndex(field.Index)
			if value.Kind() == reflect.Struct {
				walk(value)
				continue
			}
			want := "[`.]" + name + "`"
			if d, ok := value.Interface().(time.Duration); ok && d != 0 {
				want += ".*`" + resource.FormatDuration(d) + "`"
			} else if value.Kind() == reflect.String && !value.IsZero() {
				want += ".*`" + regexp.QuoteMeta(value.String()) + "`"
			}
			require.True(t, regexp.MustCompile(want).MatchString(docs), "the docs lack %s", want)
		}
	}
	for _, section := range []any{*config.Default(), config.Account{}, config.Rule{}, config.Environment{}, config.Workload{}} {
		walk(reflect.ValueOf(section))
	}
}
