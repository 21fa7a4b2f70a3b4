package e2e

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/process"
)

// Round robin makes a client's next transaction meet another server connection, as it would under load.
const bouncerSettings = `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = %s
default_pool_size = %d
server_round_robin = 1
`

// startPgBouncer returns a function that leads a URL of the shared PostgreSQL through it.
func startPgBouncer(t *testing.T, mode string, size int) func(direct string) string {
	path, err := exec.LookPath("pgbouncer")
	if err != nil {
		path = "/usr/sbin/pgbouncer"
	}
	server, err := url.Parse(servers.DatabaseURL)
	require.NoError(t, err)
	password, _ := server.User.Password()
	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	settings := fmt.Sprintf(bouncerSettings, server.Hostname(), server.Port(), host, port, mode, size)
	dir := folder(t, "pgbouncer.ini", settings, "users", fmt.Sprintf("%q %q\n", server.User.Username(), password))
	spec := process.Spec{Path: path, Args: []string{"pgbouncer.ini"}, Dir: dir, Log: filepath.Join(dir, "pgbouncer.log")}
	if os.Geteuid() == 0 {
		spec.Args = append(spec.Args, "--user", "nobody")
		require.NoError(t, os.Chmod(dir, 0o755)) //nolint:gosec // It reads the users once it has left root.
	}
	bouncer, err := process.Start(spec)
	require.NoError(t, err, "make test-long installs pgbouncer")
	t.Cleanup(bouncer.Kill)

	through := func(direct string) string { return strings.Replace(direct, server.Host, address, 1) }
	require.NoError(t, bouncer.Await(t.Context(), func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, through(servers.Postgres.URL("postgres")))
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	}))
	return through
}

func TestTheMainJobBehindPgBouncer(t *testing.T) {
	t.Parallel()
	const unprepared = "&default_query_exec_mode=cache_describe"
	for name, c := range map[string]struct {
		mode, options string
		size          int
		listens       bool
		doctor        string
	}{
		"session":     {"session", "", 50, false, "ok    database:"},
		"transaction": {"transaction", unprepared, 10, true, "ok    database:"},
		"deaf":        {"transaction", unprepared, 10, false, "warn  database: Notifications do not arrive"},
	} {
		t.Run(name, func(t *testing.T) {
			through := startPgBouncer(t, c.mode, c.size)
			behind := func(settings *config.Config) {
				direct := settings.Database.URL
				settings.Database.URL = through(direct) + c.options
				if c.listens {
					settings.Database.ListenURL = direct
				}
			}
			s := newStack(t, behind)
			rigger := func(args ...string) string {
				started := time.Now()
				stdout, stderr, code := s.cli(s.a, args...)
				require.Zero(t, code, stdout+stderr)
				t.Logf("rigger %s took %s", args[0], time.Since(started).Round(100*time.Millisecond))
				return stdout
			}

			empty, err := servers.Postgres.CreateDatabase(t.Context(), "bounced_"+name)
			require.NoError(t, err)
			unmigrated := func(settings *config.Config) { settings.Database = config.Database{URL: empty} }
			file := writeConfig(t, t.TempDir(), s.config, unmigrated, behind)
			rigger("migrate", "--config", file)
			rigger("migrate", "--config", file)
			require.Contains(t, rigger("doctor", "--only", "api", "--config", file), c.doctor)

			web := "bounced-" + name
			rigger("apply", web, "--region", region, "--type", "t3.micro", "--owner", "team-a")
			onlyInstance(t, s.get(web).ID, types.InstanceStateNameRunning)
			rigger("destroy", web)
			onlyInstance(t, s.get(web).ID, types.InstanceStateNameTerminated)
		})
	}
}
