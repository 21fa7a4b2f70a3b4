package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// ListenAt has notifications come from another address of the same database, for a pooler that would lose them. Call
// it before the Store is used.
func (s *Store) ListenAt(ctx context.Context, url string) error {
	cfg, err := parseURL(url)
	if err != nil {
		return fmt.Errorf("reading database.listen_url: %w", err)
	}
	listening, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return fmt.Errorf("opening database.listen_url: %w", err)
	}
	s.listening = listening
	return nil
}

// Hears reports whether a notification that one connection sends reaches another within a limit.
func (s *Store) Hears(ctx context.Context, limit time.Duration) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, s.listening.Config().ConnConfig)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	channel := "rigger_" + rand.Text()
	if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{channel}.Sanitize()); err != nil {
		return false, err
	}
	if err := s.exec(ctx, `SELECT pg_notify($1, '')`, channel); err != nil {
		return false, err
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err = conn.WaitForNotification(waiting)
	return err == nil, ctx.Err()
}

// queueDriver is River's, with the listener of another pool.
type queueDriver struct {
	*riverpgxv5.Driver
	listening *pgxpool.Pool
}

func (d queueDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return riverpgxv5.New(d.listening).GetListener(params)
}
