package catalog

import (
	"maps"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/blueprint"
)

const (
	// maxRecentBytes holds the largest blueprint, or hundreds of ordinary ones.
	maxRecentBytes = 24 << 20
	// parsedBytes stands for what a blueprint holds beside its files.
	parsedBytes = 64 << 10
)

// blueprintCache keeps blueprints that are known to be in the database: those on offer, which every list needs, and of
// the other versions the few that were last used. The zero value is empty.
type blueprintCache struct {
	mu sync.Mutex
	// own holds those that the process started with, by digest, and offered each current published version, by name.
	own, offered map[string]*blueprint.Blueprint
	// recent has the last used at its end.
	recent []weighed
}

type weighed struct {
	*blueprint.Blueprint
	bytes int
}

// get returns the version with a digest, or nil.
func (c *blueprintCache) get(digest string) *blueprint.Blueprint {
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

// add keeps a version, in place of those that have gone unused the longest.
func (c *blueprintCache) add(bp *blueprint.Blueprint) {
	added := weighed{bp, parsedBytes}
	for _, content := range bp.Folder() {
		added.bytes += len(content)
	}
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

// keep holds on to a version for good.
func (c *blueprintCache) keep(bp *blueprint.Blueprint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own == nil {
		c.own = map[string]*blueprint.Blueprint{}
	}
	c.own[bp.Digest] = bp
}

// offer replaces the current version of the blueprint with a name, or those of all for "".
func (c *blueprintCache) offer(name string, current []*blueprint.Blueprint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.offered == nil {
		c.offered = map[string]*blueprint.Blueprint{}
	}
	maps.DeleteFunc(c.offered, func(other string, _ *blueprint.Blueprint) bool { return name == "" || other == name })
	for _, bp := range current {
		c.offered[bp.Name] = bp
	}
}
