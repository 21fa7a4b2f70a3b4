package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// maxStateFile leaves room for indentation, which the request does without. The API has the real limit.
const maxStateFile = 256 << 20

// into is an adoption into a blueprint.
type into struct {
	blueprint, state, module string
	imports                  []string
	inputs                   inputFlags
}

func (o *into) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.blueprint, "blueprint", "", "adopt into this blueprint, with --import or --state")
	cmd.Flags().StringArrayVar(&o.imports, "import", nil, "import an object, as `ADDRESS=ID`")
	cmd.Flags().StringVar(&o.state, "state", "", "take over the Terraform state in this `FILE`; - is standard input")
	cmd.Flags().StringVar(&o.module, "module", "",
		"where the state has the blueprint's module, if it has it more than once")
	o.inputs.register(cmd)
}

func (a *app) adoptInto(ctx context.Context, o adoptOptions, ids []string) (err error) {
	switch {
	case len(ids) > 0 || o.all || o.kinds != nil || o.leaveOut != nil:
		return usage("An adoption into a blueprint takes no ID, --all, --type or --leave-out.")
	case o.blueprint == "" || o.name == "" || o.owner == "" || len(o.regions) != 1 || o.state == "" && o.imports == nil:
		return usage(
			"An adoption into a blueprint needs --blueprint, --name, --owner, one --region, and --import or --state.",
		)
	}
	request := client.Request{
		Action: client.Adopt, Name: o.name, Region: o.regions[0], Owner: o.owner, Environment: o.environment,
		Blueprint: o.blueprint, TTL: o.ttl, Preview: o.preview, StateModule: o.module, Imports: map[string]string{},
		Repo: client.Repo{Name: when(o.repoPrefix != "", o.repoPrefix+resource.Fold(o.name))},
	}
	for _, pair := range o.imports {
		// A key in an address may hold an equals sign, and so may an id.
		keyed := strings.Index(pair, `"]=`)
		at := strings.Index(pair, "=")
		if open := strings.Index(pair, `["`); open >= 0 && open < at && keyed >= 0 {
			at = keyed + 2
		}
		if at < 0 || request.Imports[pair[:at]] != "" {
			return usage("--import takes ADDRESS=ID, once for each address, not %.80q.", pair)
		}
		request.Imports[pair[:at]] = pair[at+1:]
	}
	if o.state != "" {
		request.State, err = a.readState(o.state)
		if err != nil {
			return err
		}
	}
	if err := a.readInputs(ctx, o.inputs, &request); err != nil {
		return err
	}
	if o.dryRun {
		return a.dryRun(ctx, request)
	}
	return a.submit(ctx, request)
}

// readState takes the UTF-16 that PowerShell redirects in, too. No error quotes the file.
func (a *app) readState(path string) (json.RawMessage, error) {
	var from io.Reader = a.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, usage("The state cannot be read: %v.", err)
		}
		defer file.Close()
		from = file
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(encoding.UTF8Validator)),
		maxStateFile+1))
	switch {
	case err != nil:
		return nil, usage("The state cannot be read: %v.", err)
	case len(data) > maxStateFile:
		return nil, usage("The state is larger than %d MiB.", maxStateFile>>20)
	case !json.Valid(data):
		return nil, usage("The state is not JSON, or is cut short.").WithHint("Give what terraform state pull prints.")
	}
	return data, nil
}
