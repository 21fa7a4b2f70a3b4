package compliance

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// The gate ends at its first refusal, and does not say which setting made it. So it is asked again under each setting
// alone, and a new guardrail needs no line here.

// grants allow less when they are left out, so every part keeps them.
var grants = []string{"account", "accounts", "other_accounts", "repo_owners"}

// unjudged refuse no single resource. Leaving them out only saves time.
var unjudged = []string{"approvers", "approvals", "max_resources", "private", "review_only", "secret_readers"}

// settingOf names the grant behind a refusal, by the field that it blames.
var settingOf = map[string]string{
	"environment": "environments", "repo.owner": "repo_owners", "blueprint": "other_accounts",
}

// otherwise stands for the setting of a refusal that none makes.
const otherwise = "guardrails"

// settingsIn names those that are set. Each entry of a map is one, such as inputs.ami.
func settingsIn(g config.Guardrails) (names []string) {
	for field, value := range reflect.ValueOf(g).Fields() {
		name := keyOf(field)
		switch {
		case value.IsZero() || slices.Contains(grants, name) || slices.Contains(unjudged, name):
		case value.Kind() == reflect.Map:
			for key := range value.Seq() {
				names = append(names, name+"."+key.String())
			}
		default:
			names = append(names, name)
		}
	}
	return names
}

// settingsOf names those that are set anywhere.
func settingsOf(cfg config.Policy) (names []string) {
	cfg.WithGuardrails(func(g config.Guardrails) config.Guardrails {
		names = append(names, settingsIn(g)...)
		return g
	})
	return resource.Distinct(names)
}

// Names lists all that a breach of a policy can be by.
func Names(cfg config.Policy) []string {
	names := slices.AppendSeq(append(settingsOf(cfg), otherwise), maps.Values(settingOf))
	for _, rule := range cfg.Rules {
		names = append(names, rule.Name)
	}
	return resource.Distinct(names)
}

// Named reports whether someone who types a name means one of some Names.
func Named(names []string, typed string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return resource.Breach{Kind: resource.ByGuardrail, By: name}.IsBy(typed)
	})
}

// only returns a policy without rules, and with no guardrails but the grants and one setting.
func only(cfg config.Policy, setting string) config.Policy {
	name, entry, _ := strings.Cut(setting, ".")
	cfg.Rules = nil
	return cfg.WithGuardrails(func(g config.Guardrails) config.Guardrails {
		for field, value := range reflect.ValueOf(&g).Elem().Fields() {
			switch key := keyOf(field); {
			case key == name && value.Kind() == reflect.Map:
				kept := reflect.MakeMap(value.Type())
				kept.SetMapIndex(reflect.ValueOf(entry), value.MapIndex(reflect.ValueOf(entry)))
				value.Set(kept)
			case key != name && !slices.Contains(grants, key):
				value.SetZero()
			}
		}
		return g
	})
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return key
}
