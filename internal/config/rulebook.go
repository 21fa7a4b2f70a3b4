package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Rulebook is the part of a Policy that changes while Rigger runs. Each field has the name and the type of one there.
// It is stored as JSON, so no field here or beneath may be renamed.
type Rulebook struct {
	Defaults     Guardrails
	Owners       map[string]Guardrails
	Environments map[string]Environment
	RolloutOrder []string
	Rules        []Rule
	Scanners     []Scanner
}

// Rulebook returns that part.
func (p Policy) Rulebook() (book Rulebook) {
	for field, value := range reflect.ValueOf(&book).Elem().Fields() {
		value.Set(reflect.ValueOf(p).FieldByName(field.Name))
	}
	return book
}

// With returns the policy under another rulebook.
func (p Policy) With(book Rulebook) Policy {
	for field, value := range reflect.ValueOf(book).Fields() {
		reflect.ValueOf(&p).Elem().FieldByName(field.Name).Set(value)
	}
	return p
}

// Digest is the same for files that differ only in their layout and comments.
func (b Rulebook) Digest() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(resource.JSONText(b))))
}

// RulebookKeys are those of the file that a Rulebook has.
func RulebookKeys() (keys []string) {
	for field := range reflect.TypeFor[Rulebook]().Fields() {
		keys = append(keys, keyOf(field.Name))
	}
	return keys
}

func keyOf(fieldName string) string {
	field, _ := reflect.TypeFor[Policy]().FieldByName(fieldName)
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return key
}

// ChangesSince names what is added, changed and removed, such as "added rules.freeze".
func (b Rulebook) ChangesSince(old Rulebook) (changes []string) {
	was, is := old.parts(), b.parts()
	for _, name := range resource.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))) {
		switch {
		case was[name] == "":
			changes = append(changes, "added "+name)
		case is[name] == "":
			changes = append(changes, "removed "+name)
		case was[name] != is[name]:
			changes = append(changes, "changed "+name)
		}
	}
	slices.Sort(changes)
	return changes
}

// parts has the JSON of each setting, or of each of its entries if those have names.
func (b Rulebook) parts() map[string]string {
	parts := map[string]string{}
	for field, value := range reflect.ValueOf(b).Fields() {
		key := keyOf(field.Name)
		switch {
		case value.Kind() == reflect.Map:
			for name, entry := range value.Seq2() {
				parts[key+"."+name.String()] = resource.JSONText(entry.Interface())
			}
		case value.Kind() == reflect.Slice && hasName(field.Type.Elem()):
			for _, entry := range value.Seq2() {
				parts[key+"."+entry.FieldByName("Name").String()] += resource.JSONText(entry.Interface())
			}
		case !value.IsZero():
			parts[key] = resource.JSONText(value.Interface())
		}
	}
	return parts
}

func hasName(entry reflect.Type) bool {
	if entry.Kind() != reflect.Struct {
		return false
	}
	_, named := entry.FieldByName("Name")
	return named
}

// rulebookText returns a file's rulebook as it was written, before any variable is filled in.
func rulebookText(root *yaml.Node) string {
	kept := &yaml.Node{Kind: root.Kind}
	for i := 0; i+1 < len(root.Content); i += 2 {
		if slices.Contains(RulebookKeys(), strings.ReplaceAll(resource.Fold(root.Content[i].Value), "-", "_")) {
			kept.Content = append(kept.Content, root.Content[i], root.Content[i+1])
		}
	}
	text, _ := yaml.Marshal(kept, 2) // It is only shown, and was read a moment ago.
	return string(text)
}

// RulebookText returns that of the configuration's file.
func (c *Config) RulebookText() string { return c.source.rulebook }

// File returns the path that the configuration was read from, if any.
func (c *Config) File() string { return c.source.file }

// AllGuardrails lists the owners', the defaults and the environments'.
func (p *Policy) AllGuardrails() []Guardrails {
	all := append(slices.Collect(maps.Values(p.Owners)), p.Defaults)
	for _, environment := range p.Environments {
		all = append(all, environment.Guardrails)
	}
	return all
}

// Succeeds refuses a configuration whose rulebook a process that has started with another cannot follow.
func (c *Config) Succeeds(running *Config) error {
	r := &report{source: c.source}
	var named []string
	for _, guardrails := range c.AllGuardrails() {
		named = slices.Concat(named, guardrails.AccountNames(), guardrails.OtherAccounts)
	}
	for _, name := range resource.Distinct(named) {
		if c.Accounts[name].ID != running.Accounts[name].ID {
			r.add(join("accounts", name), "The guardrails name this account, which is new or has another id. Restart the API.")
		}
	}
	return r.err()
}

// NeedsRestart names the top-level settings outside the rulebook in which a configuration differs from a running one.
func (c *Config) NeedsRestart(running *Config) (keys []string) {
	was, is := fieldsOf(reflect.ValueOf(running).Elem()), fieldsOf(reflect.ValueOf(c).Elem())
	for _, key := range slices.Sorted(maps.Keys(is)) {
		if !slices.Contains(RulebookKeys(), key) && !reflect.DeepEqual(was[key].Interface(), is[key].Interface()) {
			keys = append(keys, key)
		}
	}
	return keys
}
