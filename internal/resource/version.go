package resource

import (
	"fmt"
	"strings"
	"time"
)

// BlueprintVersion is one version of a blueprint, and who is on it.
type BlueprintVersion struct {
	Blueprint   string
	Digest      string
	Label       string
	Source      string
	Current     bool
	PublishedBy string
	PublishedAt *time.Time
	RetiredAt   *time.Time
	Warnings    []string
	ReviewedAt  *time.Time
	Resources   int
	Owners      []string
	Comparison  *Comparison   `db:"-"`
	Providers   []ProviderUse `db:"-"`
	Members     []MemberInfo  `db:"-"`
}

// ShortDigest returns enough of a digest for people to tell versions apart.
func ShortDigest(digest string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:"))
}
