package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigger/rigger/internal/resource"
)

const maxInputFile = 1 << 20 // Limit: bytes in that file, or in one for --set-file.

// inputFlags are the ways to give a blueprint's inputs. Values stay text, which the API reads by each input's type.
// No error quotes a value, since it may be a secret.
type inputFlags struct {
	set, file, env, ref, unset []string
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.set, "set", nil, "set an input, as `INPUT=VALUE`; a list or an object is JSON")
	flags.StringArrayVar(&f.file, "set-file", nil, "set an input from a file, as `INPUT=PATH`; - is standard input")
	flags.StringArrayVar(&f.env, "set-env", nil, "set a sensitive input from the environment, as `INPUT=VARIABLE`")
	flags.StringArrayVar(&f.ref, "ref", nil,
		"take an input from another resource, as `INPUT=RESOURCE.OUTPUT`; INPUT= ends that")
	flags.StringSliceVar(&f.unset, "unset", nil, "return an `INPUT` to its default")
}

func (f *inputFlags) read(ctx context.Context, stdin io.Reader) (map[string]any, map[string]string, error) {
	inputs, references := map[string]any{}, map[string]string{}
	asGiven := func(value string) (string, error) { return value, nil }
	drained := false
	fromFile := func(path string) (string, error) {
		if path != "-" {
			return readFile(path)
		}
		if drained {
			return "", errors.New("standard input can give only one value")
		}
		drained = true
		return interruptible(ctx, func() (string, error) { return readText(stdin) })
	}
	for _, source := range []struct {
		flag  string
		pairs []string
		value func(string) (string, error)
	}{
		{"set", f.set, asGiven}, {"set-file", f.file, fromFile}, {"set-env", f.env, fromEnvironment}, {"ref", f.ref, asGiven},
	} {
		for _, pair := range source.pairs {
			name, given, ok := strings.Cut(pair, "=")
			name = strings.TrimSpace(name)
			if !ok || name == "" {
				return nil, nil, usage("--%s needs the name of an input, then =.", source.flag)
			}
			value, err := source.value(given)
			switch {
			case ctx.Err() != nil:
				return nil, nil, ctx.Err()
			case err != nil:
				return nil, nil, resource.Invalid("inputs."+name, "The input %s cannot be read: %v.", name, err)
			case !utf8.ValidString(value):
				return nil, nil, resource.Invalid("inputs."+name, "The input %s is not text in UTF-8.", name)
			case source.flag == "set-file" && strings.TrimSpace(value) == "":
				return nil, nil, resource.Invalid("inputs."+name, "The file for the input %s is empty.", name).
					WithHint("To give it no value, use --unset.")
			case inputs[name] != nil && (source.flag != "ref" || value != ""), references[name] != "":
				return nil, nil, givenTwice(name)
			case source.flag == "ref":
				references[name] = value
			default:
				inputs[name] = value
			}
		}
	}
	for _, name := range f.unset {
		name = strings.TrimSpace(name)
		if inputs[name] != nil {
			return nil, nil, givenTwice(name)
		}
		inputs[name] = nil
	}
	return inputs, references, nil
}

func givenTwice(name string) error {
	return resource.Invalid("inputs."+name, "The input %s is given more than once.", name)
}

func fromEnvironment(variable string) (string, error) {
	variable = strings.TrimSpace(variable)
	value, set := os.LookupEnv(variable)
	switch {
	case !set && !variableName.MatchString(variable):
		return "", errors.New("its environment variable is not set (give the variable's name, without $)")
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set", variable)
	case strings.TrimSpace(value) == "":
		// This is how CI gives a secret that it does not have.
		return "", fmt.Errorf("the environment variable %s is empty", variable)
	}
	return value, nil
}

// variableName matches how variables are usually named. Anything else may be the secret itself, given by mistake.
var variableName = regexp.MustCompile(`^[A-Z]+(_[A-Z0-9]+)*$`)

// secrets names the inputs that come from the environment.
func (f *inputFlags) secrets() (names []string) {
	for _, pair := range f.env {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(file)
}

// readText returns a file's text with Unix line ends, and without the last, which editors and echo add.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator)),
		maxInputFile+1))
	if err == nil && len(data) > maxInputFile {
		err = errors.New("it is larger than 1 MiB")
	}
	return strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), err
}
