package blueprint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Operation is something that owners can have done to a resource, by a button or a command.
type Operation struct {
	// Title is on the button and the run, by default the name.
	Title string `yaml:"title"`
	// Replace lists the addresses of the objects that it replaces. A block without a key stands for all its objects.
	Replace []string `yaml:"replace"`
	// Invoke is the address of the Terraform action that it invokes instead.
	Invoke string `yaml:"invoke"`
	// DespiteProtection lets it run on a protected resource. It may then replace only made-up values, such as a password.
	DespiteProtection bool `yaml:"despite_protection"`
}

const (
	maxOperations     = 50 // Limit: operations of a blueprint.
	maxOperationTitle = 80 // Limit: characters of an operation's title.
)

var (
	operationName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	instanceKeys  = regexp.MustCompile(`\[(\d+|"([^"\\]|\\.)*")\]`)
)

// Operations returns those of the manifest, by name.
func (b *Blueprint) Operations() (operations []resource.Operation) {
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Operations)) {
		written := b.Manifest.Operations[name]
		replace, _ := resource.ParseReplace(written.Replace) // Publishing has checked them.
		operations = append(operations, resource.Operation{
			Name: name, Title: cmp.Or(strings.Join(strings.Fields(written.Title), " "), name),
			Replace: replace, Invoke: strings.TrimSpace(written.Invoke), DespiteProtection: written.DespiteProtection,
		})
	}
	return operations
}

// Operation returns the one with a name, or the reason to refuse a request for it.
func (b *Blueprint) Operation(name string) (resource.Operation, error) {
	var names []string
	for _, operation := range b.Operations() {
		if operation.Name == name {
			return operation, nil
		}
		names = append(names, operation.Name)
	}
	refusal := resource.Invalid("operation", "This version of %s has no operation %.80q.", b.Name, name)
	if names == nil {
		return resource.Operation{}, refusal.WithHint("It has none. A later version may, once the resource is upgraded.")
	}
	return resource.Operation{}, refusal.WithHint("It has %s.", strings.Join(names, ", "))
}

// CheckReplace refuses an address that is of no block of the module. Only a plan can tell of its keys.
func (b *Blueprint) CheckReplace(address string) error {
	block := instanceKeys.ReplaceAllString(address, "")
	if slices.Contains(b.Addresses(), block) {
		return nil
	}
	return suggest(resource.Invalid("replace", "The module of %s has no resource %.120q.", b.Name, block),
		block, b.Addresses())
}

func (b *Blueprint) checkOperations(root *yaml.Node) error {
	count := len(b.Manifest.Operations)
	if count > maxOperations {
		return manifestError(lineOf(root, "operations"), "There are %d operations; the limit is %d.", count, maxOperations)
	}
	for _, operation := range b.Operations() {
		name, written := operation.Name, b.Manifest.Operations[operation.Name]
		line := func(path ...string) int { return lineOf(root, append([]string{"operations", name}, path...)...) }
		var err error
		switch {
		case !operationName.MatchString(name):
			err = manifestError(line(), "%.80q is no name for an operation.", name).
				WithHint("Use up to 40 small letters, digits, hyphens and underscores, and begin with a letter.")
		case len([]rune(operation.Title)) > maxOperationTitle:
			err = manifestError(line("title"), "The title has more than %d characters.", maxOperationTitle)
		case (len(written.Replace) == 0) == (operation.Invoke == ""):
			err = manifestError(line(), "The operation %s needs either replace or invoke.", name)
		case operation.Invoke != "":
			err = b.checkInvoked(operation.Invoke, line("invoke"))
		default:
			err = b.checkReplaced(written, line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Blueprint) checkInvoked(address string, line int) error {
	block := instanceKeys.ReplaceAllString(address, "")
	if resource.IsActionAddress(address) && slices.Contains(b.actions, block) {
		return nil
	}
	return suggest(manifestError(line, "The module has no action %.120q.", address), block, b.actions)
}

func (b *Blueprint) checkReplaced(written Operation, line func(path ...string) int) error {
	for _, typed := range written.Replace {
		address, err := resource.ParseAddress("replace", typed)
		block, at := instanceKeys.ReplaceAllString(address, ""), line("replace", typed)
		switch {
		case err != nil:
			return manifestError(at, "%v", err)
		case b.CheckReplace(address) != nil:
			return suggest(manifestError(at, "The module has no resource %q.", block), block, b.Addresses())
		case written.DespiteProtection && !resource.Generated(resource.TypeAt(address)):
			return manifestError(at, "%s is no made-up value, so it cannot be replaced despite protection.", block)
		}
	}
	if _, err := resource.ParseReplace(written.Replace); err != nil {
		return manifestError(line("replace"), "%v", err)
	}
	return nil
}
