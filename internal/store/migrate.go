package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/rigger/rigger/migrations"
)

// ErrOutdated says that the schema is older than this release needs.
var ErrOutdated = errors.New("the database schema is out of date; run rigger migrate")

// Migrate brings the schema up to date. Any number of processes may call it at once.
func (s *Store) Migrate(ctx context.Context) error {
	return s.Exclusive(ctx, "migrate", time.Hour, func(ctx context.Context) error {
		queue, err := rivermigrate.New(riverpgxv5.New(s.pool), nil)
		if err != nil {
			return err
		}
		if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return fmt.Errorf("migrating the queue: %w", err)
		}
		return s.withGoose(func(schema *goose.Provider) error {
			_, err := schema.Up(ctx)
			return err
		})
	})
}

// CheckSchema returns ErrOutdated if a migration is pending.
func (s *Store) CheckSchema(ctx context.Context) error {
	return s.withGoose(func(schema *goose.Provider) error {
		pending, err := schema.HasPending(ctx)
		if pending {
			return ErrOutdated
		}
		return err
	})
}

func (s *Store) withGoose(fn func(*goose.Provider) error) error {
	db := sql.OpenDB(stdlib.GetPoolConnector(s.pool))
	db.SetMaxIdleConns(0)
	schema, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS)
	if err == nil {
		err = fn(schema)
	}
	return errors.Join(err, db.Close())
}
