package terraform

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Each further account has a keyring of its own, of which only the processes of its aliases are told. So its credentials
// are in no provider block, and neither Terraform nor a provisioner is given them.

func (w *Workspace) openOtherKeyrings(ctx context.Context) error {
	w.otherKeyrings = map[string]*keyring{}
	for _, alias := range w.options.Elsewhere {
		if w.otherKeyrings[alias.AccountID] != nil {
			continue
		}
		opened, err := openKeyring(ctx, w.options.Provider.Fetch, w.transcript.hide)
		if err != nil {
			return err
		}
		w.otherKeyrings[alias.AccountID] = opened
	}
	return nil
}

func (w *Workspace) closeKeyrings() {
	if w.keyring != nil {
		_ = w.keyring.Close()
	}
	for _, other := range w.otherKeyrings {
		_ = other.Close()
	}
}

// UseCredentialsIn goes with UseCredentials, for each account of Options.Elsewhere.
func (w *Workspace) UseCredentialsIn(account string, credentials cloud.Credentials) {
	if other := w.otherKeyrings[account]; other != nil {
		other.use(credentials)
	}
}

// otherAccounts tells the cloud's provider how to ask for each, through every phase if it lasts.
func (w *Workspace) otherAccounts(lasts bool) provider.Accounts {
	accounts := provider.Accounts{Argument: w.options.Provider.AccountArgument, Env: map[string]map[string]string{}}
	for account, other := range w.otherKeyrings {
		accounts.Env[account] = other.variables()
		if lasts {
			accounts.Env[account] = other.fetch.Variables(other.url, other.lasting)
		}
	}
	return accounts
}

// elsewhere returns PlanResult.Elsewhere. As for Terraform, an object's block says which provider it has, and the state
// does where the block is gone.
func elsewhere(aliases resource.Aliases, plan *tfjson.Plan, prior *statefile.State) map[string]string {
	if len(aliases) == 0 {
		return nil
	}
	held := map[string]string{}
	for _, object := range slices.Concat(prior.Objects, prior.Reads) {
		held[object.Address] = object.Alias()
	}
	accounts := map[string]string{}
	for _, change := range plan.ResourceChanges {
		key := held[change.Address]
		if block := blockAt(plan.Config, change.Address); block != nil {
			key = block.ProviderConfigKey
		}
		if alias, isElsewhere := aliases.Named(key); isElsewhere {
			accounts[change.Address] = alias.AccountID
		}
	}
	return accounts
}

// blockAt returns the block of an object or a read, or nil. Its provider is spelt as the module that configures it does.
func blockAt(config *tfjson.Config, address string) *tfjson.ConfigResource {
	if config == nil {
		return nil
	}
	module, address := config.RootModule, statefile.BlockOf(address)
	for module != nil && strings.HasPrefix(address, "module.") {
		var name string
		name, address, _ = strings.Cut(strings.TrimPrefix(address, "module."), ".")
		call := module.ModuleCalls[name]
		if call == nil {
			return nil
		}
		module = call.Module
	}
	if module == nil {
		return nil
	}
	at := slices.IndexFunc(module.Resources, func(block *tfjson.ConfigResource) bool { return block.Address == address })
	if at < 0 {
		return nil
	}
	return module.Resources[at]
}
