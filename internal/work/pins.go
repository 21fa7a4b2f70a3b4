package work

import "time"

// MirrorLife is how long a worker's report of its mirror counts.
const MirrorLife = 30 * time.Second

// Unpinned stands for the resources on one version of a blueprint, in one cloud, that exist and have no providers.
type Unpinned struct {
	Digest string
	Cloud  string
}
