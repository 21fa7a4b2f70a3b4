package statefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

var (
	instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)
	moduleCall  = regexp.MustCompile(`module\.[\w-]+(` + instanceKey.String() + `)?`)
)

// MaxValues bounds a state that someone brings. Those that Terraform writes for Rigger are never refused for it.
const MaxValues = 2_000_000 // Limit: values in a state that is adopted.

// deepestHome bounds the calls within calls that are tried as the place of the module.
const deepestHome = 32

// rootModule is how a person names the module that has no address.
const rootModule = "root"

// Module is what a state is adopted into.
type Module interface {
	// Claims reports whether the objects of a resource block, named without keys, are the module's.
	Claims(block string) bool
	// ProviderSource returns the address in full of the provider that the module calls by a name.
	ProviderSource(name string) string
}

// Adopt turns someone's state into that of a root module. If the state has that module as a
// child, it is moved to the root, and the addresses of what lay outside it are returned. module names that child, and
// may be empty if only one fits. No error holds a value from the state.
func Adopt(data []byte, into Module, module string) (adopted []byte, outside []string, _ error) {
	if err := checkForeign(data); err != nil {
		return nil, nil, err
	}
	file, err := decode(data)
	if err != nil {
		return nil, nil, err
	}
	home, err := homeOf(file, into, strings.TrimSpace(module))
	if err != nil {
		return nil, nil, err
	}
	var kept []any
	for _, item := range listAt(file, "resources") {
		entry, _ := item.(map[string]any)
		inner, inside := below(cloud.Text(entry, "module"), home)
		// The first plan reads each data source anew, and one that the module has dropped may need a provider that is gone.
		if !inside || entry["mode"] != "managed" {
			if entry["mode"] == "managed" {
				outside = append(outside, addressOf(entry, nil))
			}
			continue
		}
		entry["module"] = inner
		if inner == "" {
			delete(entry, "module")
		}
		entry["provider"] = currentProvider(cloud.Text(entry, "provider"), into)
		for _, instance := range listAt(entry, "instances") {
			// The first apply writes them anew from the module.
			if instance, ok := instance.(map[string]any); ok && home != "" {
				delete(instance, "dependencies")
			}
		}
		kept = append(kept, entry)
	}
	adopted, err = document{
		"version": stateFormat, "serial": json.Number("0"), "lineage": uuid.NewString(),
		"outputs": outputsOf(file, home), "resources": kept,
	}.next()
	return adopted, outside, err
}

// outputsOf returns the outputs that the module last gave, so that the first plan shows which of them would change.
// A state holds none of a module that was called.
func outputsOf(file document, home string) map[string]any {
	kept := map[string]any{}
	outputs, _ := file["outputs"].(map[string]any)
	for name, entry := range outputs {
		// Terraform cannot read one without its type.
		if output, _ := entry.(map[string]any); home == "" && output["type"] != nil {
			kept[name] = output
		}
	}
	return kept
}

var (
	// namedProvider matches how Terraform 0.12 wrote a provider, and how 0.13 carried that over.
	namedProvider = regexp.MustCompile(
		`provider(?:\.([\w-]+)|\["registry\.terraform\.io/(?:-|terraform-providers)/([\w-]+)"\])(\.[\w-]+)?$`)
	// providerHome matches the module that configured a provider, and OpenTofu's registry, which it reads Terraform's as.
	providerHome = regexp.MustCompile(`^.*provider\["registry\.(opentofu\.org|terraform\.io)/`)
)

// currentProvider spells the address of a provider's configuration as today's Terraform does.
func currentProvider(address string, into Module) string {
	if old := namedProvider.FindStringSubmatch(address); old != nil {
		return `provider["` + into.ProviderSource(old[1]+old[2]) + `"]` + old[3]
	}
	return providerHome.ReplaceAllLiteralString(address, `provider["registry.terraform.io/`)
}

// checkForeign says what a file is, if it is not a state that Terraform could read.
func checkForeign(data []byte) error {
	var head struct {
		Version       any
		FormatVersion any `json:"format_version"`
		EncryptedData any `json:"encrypted_data"`
	}
	const pull = "Give what terraform state pull prints."
	if err := bounded.JSON(data, MaxValues); err != nil {
		return resource.Invalid("state", "The state %v.", err)
	}
	if json.Unmarshal(data, &head) != nil {
		return resource.Invalid("state", "The state is not a JSON object.").WithHint(pull)
	}
	_, err := Read(data)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	switch version, numbered := head.Version.(float64); {
	case head.EncryptedData != nil:
		return resource.Invalid("state", "OpenTofu has encrypted the state.").WithHint("Give what tofu state pull prints.")
	case head.FormatVersion != nil:
		return resource.Invalid("state", "This is what terraform show prints, not a state.").WithHint(pull)
	case !numbered:
		return resource.Invalid("state", "This is not a Terraform state: it has no version.").WithHint(pull)
	case version != stateFormat:
		return resource.Invalid("state", "The state has format %v, and Rigger reads format %d.", version, stateFormat).
			WithHint(
				"Put it into an empty folder as terraform.tfstate. There, terraform state pull prints it in today's format.",
			)
	case isWrong:
		return resource.Invalid("state", "The state is broken at %.80s.", wrong.Field).WithHint(pull)
	}
	return err
}

// below returns a module's address as seen from one that it lies in.
func below(module, home string) (string, bool) {
	if home == "" {
		return module, true
	}
	inner, inside := strings.CutPrefix(module+".", home+".")
	return strings.TrimSuffix(inner, "."), inside
}

// homeOf finds the module of a state whose objects are those of another.
func homeOf(file document, into Module, asked string) (string, error) {
	fitting := map[string]bool{}
	for _, entry := range file.managed() {
		module, homes := cloud.Text(entry, "module"), []string{""}
		for _, at := range moduleCall.FindAllStringIndex(module, deepestHome) {
			homes = append(homes, module[:at[1]])
		}
		// The outermost explains it, for a module may call one whose blocks are named like its own.
		for _, home := range homes {
			if inner, _ := below(addressOf(entry, nil), home); into.Claims(BlockOf(inner)) {
				fitting[cmp.Or(home, rootModule)] = true
				break
			}
		}
	}
	homes := slices.Sorted(maps.Keys(fitting))
	listed := strings.Join(homes[:min(len(homes), 10)], ", ")
	switch {
	case len(homes) == 0:
		return "", resource.Invalid("state", "No object in the state belongs to a resource block of the blueprint.").
			WithHint("Check that this is the blueprint's state.")
	case asked == "" && len(homes) > 1:
		return "", resource.Invalid("state_module", "The state has the blueprint's module more than once: %s.", listed).
			WithHint("Name one as state_module, or with --module.")
	case asked != "" && !fitting[asked]:
		return "", resource.Invalid("state_module", "The state has the blueprint's module at %s, not %.200q.", listed, asked)
	}
	return strings.TrimPrefix(cmp.Or(asked, homes[0]), rootModule), nil
}

// BlockOf returns an address without its keys, which is that of its resource block.
func BlockOf(address string) string { return instanceKey.ReplaceAllString(address, "") }

// Empty returns a state with nothing in it.
func Empty() []byte {
	file, _ := decode(nil)
	data, _ := file.next() // Neither can fail without input.
	return data
}
