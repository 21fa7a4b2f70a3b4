package resource

import (
	"regexp"
	"strings"
)

var (
	// us-west-2a, us-west-2-lax-1a, europe-west1-b.
	zoneName = regexp.MustCompile(`^([a-z-]+\d+)(?:-?[a-z]|-[a-z]{3}\d?-[a-z0-9-]+)$`)
	// usw2-az1, usw2-lax1-az1.
	zoneID = regexp.MustCompile(`^([a-z]+\d)-(?:[a-z]+\d-)?az\d$`)
	// projects/shop/regions/europe-west1/subnetworks/apps.
	placedLink = regexp.MustCompile(`(?:^|/)(?:regions|zones)/([a-z-]+\d+)(?:-[a-z])?/`)

	compass = strings.NewReplacer(
		"north", "n", "south", "s", "east", "e", "west", "w", "central", "c", "gov", "g", "-", "",
	)
)

// RegionAround returns the region of the zone that a text names, or of the object that it links to. It is empty for any
// other text.
func (v *Vendor) RegionAround(text string) string {
	text = Fold(text)
	for _, pattern := range []*regexp.Regexp{zoneName, placedLink} {
		match := pattern.FindStringSubmatch(text)
		if match != nil && v.HasRegion(match[1]) {
			return match[1]
		}
	}
	match := zoneID.FindStringSubmatch(text)
	for _, region := range v.Regions {
		if match != nil && compass.Replace(region) == match[1] {
			return region
		}
	}
	return ""
}
