package blueprint

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/resource"
)

const (
	// maxRecentBytes holds the largest blueprint, or hundreds of ordinary ones.
	maxRecentBytes = 24 << 20
	// parsedBytes stands for what a blueprint holds beside its files.
	parsedBytes = 64 << 10
)

// Cache keeps blueprints that are known to be in the database: those on offer, which every list needs, and of
// the other versions the few that were last used. The zero value is empty.
type Cache struct {
	mu sync.Mutex
	// own holds those that the process started with, by digest, and offered each current published version, by name.
	own, offered map[string]*Blueprint
	// recent has the last used at its end.
	recent []weighed
}

type weighed struct {
	*Blueprint
	bytes int
}

// Get returns the version with a digest, or nil.
func (c *Cache) Get(digest string) *Blueprint {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own[digest] != nil {
		return c.own[digest]
	}
	for _, bp := range c.offered {
		if bp.Digest == digest {
			return bp
		}
	}
	at := slices.IndexFunc(c.recent, func(kept weighed) bool { return kept.Digest == digest })
	if at < 0 {
		return nil
	}
	found := c.recent[at]
	c.recent = append(slices.Delete(c.recent, at, at+1), found)
	return found.Blueprint
}

// Load returns the version with a digest. If it lacks that, it fetches the archive and checks it.
func (c *Cache) Load(digest string, fetch func() ([]byte, Origins, error)) (*Blueprint, error) {
	if cached := c.Get(digest); cached != nil {
		return cached, nil
	}
	archive, origins, err := fetch()
	if err != nil {
		return nil, fmt.Errorf("reading blueprint %s: %w", digest, err)
	}
	bp, err := FromArchive(archive)
	if err != nil {
		return nil, err
	}
	if bp.Digest != digest {
		return nil, resource.Errorf(CodeInvalid, "The stored blueprint %s does not match its digest.", digest).
			WithHint("Restore the blueprints table from a backup.")
	}
	bp.Origins = origins
	c.add(bp)
	return bp, nil
}

// add keeps a version, in place of those that have gone unused the longest.
func (c *Cache) add(bp *Blueprint) {
	added := weighed{bp, parsedBytes*(1+len(bp.pinned())) + bp.size()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = slices.DeleteFunc(c.recent, func(kept weighed) bool { return kept.Digest == bp.Digest })
	first, total := len(c.recent), added.bytes
	for first > 0 && total+c.recent[first-1].bytes <= maxRecentBytes {
		first--
		total += c.recent[first].bytes
	}
	c.recent = append(slices.Delete(c.recent, 0, first), added)
}

// Keep holds on to a version for good.
func (c *Cache) Keep(bp *Blueprint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own == nil {
		c.own = map[string]*Blueprint{}
	}
	c.own[bp.Digest] = bp
}

// OnOffer returns the published version that was last seen to be a blueprint's current one, or nil.
func (c *Cache) OnOffer(name string) *Blueprint {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.offered[name]
}

// Offer replaces the current version of the blueprint with a name, or those of all for "".
func (c *Cache) Offer(name string, current []*Blueprint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.offered == nil {
		c.offered = map[string]*Blueprint{}
	}
	maps.DeleteFunc(c.offered, func(other string, _ *Blueprint) bool { return name == "" || other == name })
	for _, bp := range current {
		c.offered[bp.Name] = bp
	}
}
