package resource_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestEveryRegionBelongsToOneCloud(t *testing.T) {
	for _, vendor := range resource.Vendors {
		require.Contains(t, vendor.Regions, vendor.HomeRegion)
		for _, region := range vendor.Regions {
			for _, other := range resource.Vendors {
				require.Equal(t, other == vendor, other.RegionPattern.MatchString(region), region)
			}
		}
	}
	require.Equal(t, resource.Vendors[0], resource.VendorOf("nowhere"))
}

func TestAGoogleInstanceReadsAsAnyOther(t *testing.T) {
	google := resource.VendorOfType("google_compute_instance")
	found := map[string]any{"zone": "us-east1-b", "machine_type": "e2-small", "current_status": "TERMINATED"}
	require.Equal(t, resource.Instance{Type: "e2-small", Region: "us-east1", Power: resource.PowerStopped}, google.Instance(found, "us-central1"))
	require.Equal(t, "eu", google.RegionOf(map[string]any{"location": "EU"}, "us-central1"))
	require.Equal(t, "us-central1", google.RegionOf(map[string]any{"location": "global"}, "us-central1"))
}

func TestAnOwnerIsSpeltAsItsCloudAllows(t *testing.T) {
	owner := "user:default/first.last" + strings.Repeat("x", 60)
	require.Equal(t, owner, resource.VendorNamed("aws").Labels.Own("id", owner)[resource.TagOwner])
	require.Regexp(t, `^user_default_first_lastx{40}$`, resource.VendorNamed("gcp").Labels.Own("id", owner)["rigger-owner"])
}
