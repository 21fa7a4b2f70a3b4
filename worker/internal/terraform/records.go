package terraform

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/statefile"
)

// withoutRecords leaves out the changes of each terraform_data that only keeps a value in the state. What follows from
// that value shows where it does. One with a provisioner runs a command, so it stays. So does one that was asked for.
func withoutRecords(changes []*tfjson.ResourceChange, config *tfjson.Config, asked ...string) []*tfjson.ResourceChange {
	var running []string
	if config != nil {
		running = provisioned(config.RootModule, "")
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change *tfjson.ResourceChange) bool {
		shown := slices.Contains(running, statefile.BlockOf(change.Address)) || slices.Contains(asked, change.Address)
		return change.Type == "terraform_data" && !shown
	})
}

// provisioned returns the blocks that have a provisioner, in a module and in those that it calls.
func provisioned(module *tfjson.ConfigModule, prefix string) (blocks []string) {
	if module == nil {
		return nil
	}
	for _, block := range module.Resources {
		if len(block.Provisioners) > 0 {
			blocks = append(blocks, prefix+block.Address)
		}
	}
	for name, call := range module.ModuleCalls {
		blocks = append(blocks, provisioned(call.Module, prefix+"module."+name+".")...)
	}
	return blocks
}
