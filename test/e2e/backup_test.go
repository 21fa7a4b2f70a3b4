package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const operationsPage = "docs/operators/operations.md"

// The commands are those of the operator's manual, all of them and in order.
func TestMainPathABackupRestoredIntoEmptyServersResizesAndDestroys(t *testing.T) {
	s := newStack(t)
	const name = "restored"
	s.do(instance(name))
	res := s.get(name)
	exportable := map[string]bool{"exportable": true, "allow_plaintext_backup": true}
	require.NoError(t, servers.Vault.Call(t.Context(), http.MethodPost, "transit/keys/rigger/config", exportable, nil))

	term, restored := s.terminal(s.admin), false
	for _, block := range shellBlocks(t, operationsPage) {
		if !strings.Contains(block, "pg_restore") {
			term.run(block)
			continue
		}
		s.api.Kill()
		s.worker.Kill()
		vault, usingVault := newVault(t)
		database, err := sandboxtest.NewPostgres(t).CreateDatabase(t.Context(), "rigger")
		require.NoError(t, err)
		s.adjust = stacked(s.adjust, usingVault, func(c *config.Config) { c.Database.URL = database })
		writeConfig(t, term.home, s.config, s.adjust)
		term.export(map[string]string{"DATABASE_URL": database, "VAULT_ADDR": vault.Address, "VAULT_TOKEN": vault.RootToken})
		term.run(block)
		s.worker, s.api, restored = s.startWorker(), s.startAPI(), true
	}
	require.True(t, restored)

	resized := s.do(change(name, "instance_type", "t3.small"))
	require.Equal(t, []int{0, 1, 0}, []int{resized.Plan.Add, resized.Plan.Change, resized.Plan.Destroy})
	require.Equal(t, types.InstanceTypeT3Small, onlyInstance(t, res.ID, types.InstanceStateNameRunning).InstanceType)
	s.do(action(name, client.Destroy))
	onlyInstance(t, res.ID, types.InstanceStateNameTerminated)
}
