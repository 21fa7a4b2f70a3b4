package provider

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// lockRetry is the pause between tries at a lock. Waiting in the kernel instead could not be cancelled.
const lockRetry = 25 * time.Millisecond

// Cache keeps providers' digests and schemas on disk, so that an idle worker holds none in memory and a restarted one
// computes none again. Any number of processes can share its directory, and it can be deleted at any time.
type Cache struct {
	dir string
	// catalogs holds those that have been read, by the digest of their program.
	catalogs sync.Map
}

// NewCache returns a cache in dir, which is created when first needed.
func NewCache(dir string) *Cache {
	return &Cache{dir: dir}
}

// Schema returns the program's schema, trimmed to the named types. Names that it does not know are ignored.
func (c *Cache) Schema(ctx context.Context, launch Launch, types []string) (Schema, error) {
	digest, err := c.digest(ctx, launch.Program)
	if err != nil {
		return nil, fmt.Errorf("digesting the provider: %w", err)
	}
	types = slices.Compact(slices.Sorted(slices.Values(types)))
	return cached(ctx, c.path("trimmed", digest, types), func() (Schema, error) {
		whole, err := c.Whole(ctx, launch)
		if err != nil {
			return nil, err
		}
		return whole.trim(types)
	})
}

// Whole returns the program's schema with every type.
func (c *Cache) Whole(ctx context.Context, launch Launch) (Schema, error) {
	digest, err := c.digest(ctx, launch.Program)
	if err != nil {
		return nil, fmt.Errorf("digesting the provider: %w", err)
	}
	return cached(ctx, c.path("schema", digest), func() (Schema, error) {
		whole, err := fetchSchema(ctx, launch)
		if err == nil {
			// A reply that cannot be trimmed is not kept.
			_, err = whole.trim(nil)
		}
		return whole, err
	})
}

// digest hashes a program once, and again only when the file is replaced or written to.
func (c *Cache) digest(ctx context.Context, program string) (string, error) {
	file, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	var inode uint64
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		inode = stat.Ino
	}
	return cached(ctx, c.path("digest", program, inode, info.Size(), info.ModTime().UnixNano()), func() (string, error) {
		hash := sha256.New()
		_, err := io.Copy(hash, file)
		return hex.EncodeToString(hash.Sum(nil)), err
	})
}

func (c *Cache) path(kind string, key ...any) string {
	return filepath.Join(c.dir, fmt.Sprintf("%s-%x", kind, sha256.Sum256(fmt.Appendln(nil, key...))))
}

// cached returns the value stored at path. If it is missing or damaged, one caller computes it while the others wait.
func cached[T any](ctx context.Context, path string, compute func() (T, error)) (T, error) {
	value, ok := load[T](path)
	if ok {
		return value, nil
	}
	unlock, err := lock(ctx, path+".lock")
	if err != nil {
		return value, fmt.Errorf("locking the provider cache: %w", err)
	}
	defer unlock()
	value, ok = load[T](path)
	if ok {
		return value, nil
	}
	value, err = compute()
	if err != nil {
		return value, err
	}
	if err := store(path, value); err != nil {
		return value, fmt.Errorf("writing the provider cache: %w", err)
	}
	return value, nil
}

// store writes a checksum and then the value, so a file that is half written, or damaged later, reads as missing.
func store(path string, value any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	sum := sha256.Sum256(encoded.Bytes())
	return os.WriteFile(path, append(sum[:], encoded.Bytes()...), 0o600)
}

func load[T any](path string) (value T, ok bool) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return value, false
	}
	err = gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&value)
	return value, err == nil
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = file.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(lockRetry):
		}
	}
}
