package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/rigger/rigger/sandbox/process"
)

// Postgres is a running PostgreSQL server.
type Postgres struct {
	server
	address  string
	password string
	berth    *berth
}

// StartPostgres starts an empty server as Options.Hurry does, with its files in dir.
func StartPostgres(ctx context.Context, tools Tools, dir string) (*Postgres, error) {
	return startPostgres(ctx, tools, dir, true)
}

func startPostgres(ctx context.Context, tools Tools, dir string, hurry bool) (_ *Postgres, err error) {
	p := &Postgres{password: rand.Text()}
	p.address, err = FreeAddress()
	if err != nil {
		return nil, err
	}
	p.berth, err = newBerth(tools, filepath.Join(dir, "postgres"), "bin/initdb", "bin/postgres", "lib/*.so*", "share")
	if err != nil {
		return nil, err
	}
	defer closeOnError(&err, p.Close)

	if p.berth.tools != tools {
		// PostgreSQL looks for its libraries and data files where it was installed.
		if err := errors.Join(relocate("initdb", tools, p.berth.tools),
			relocate("postgres", tools, p.berth.tools)); err != nil {
			return nil, err
		}
	}
	if err := p.berth.writeFile("password", p.password); err != nil {
		return nil, err
	}
	initdb := p.berth.spec("initdb", "--pgdata=data", "--username=postgres", "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	if _, err := process.Output(ctx, initdb); err != nil {
		return nil, err
	}
	// Without fsync a commit survives the end of the server, though not of the machine.
	p.spec = p.berth.spec("postgres", "-D", "data", "-h", "127.0.0.1", "-p", portOf(p.address), "-k", "",
		"-c", "fsync=off", "-c", "max_connections=400", "-c", "dynamic_shared_memory_type=mmap")
	if hurry {
		// Tests leave hundreds of small databases, each of which would be visited every minute.
		p.spec.Args = append(p.spec.Args, "-c", "autovacuum=off", "-c", "jit=off", "-c", "full_page_writes=off")
	}
	p.spec.Log = filepath.Join(dir, "postgres.log")
	p.stopSignal = syscall.SIGINT
	p.ready = func(ctx context.Context) error { return p.exec(ctx, "SELECT 1") }
	return p, p.Restart(ctx)
}

// URL connects to a database as the superuser.
func (p *Postgres) URL(database string) string {
	return fmt.Sprintf("postgres://postgres:%s@%s/%s?sslmode=disable", p.password, p.address, database)
}

// CreateDatabase makes an empty database and returns its URL.
func (p *Postgres) CreateDatabase(ctx context.Context, name string) (string, error) {
	return p.URL(name), p.exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
}

// CopyDatabase makes a copy of a database to which nobody is connected, and returns its URL.
func (p *Postgres) CopyDatabase(ctx context.Context, original, name string) (string, error) {
	from, to := pgx.Identifier{original}.Sanitize(), pgx.Identifier{name}.Sanitize()
	return p.URL(name), p.exec(ctx, "CREATE DATABASE "+to+" TEMPLATE "+from)
}

// Close ends the server for good.
func (p *Postgres) Close() {
	p.Stop()
	p.berth.release()
}

func (p *Postgres) exec(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, p.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
