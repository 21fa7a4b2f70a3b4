package adoption

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Holders names the resources that have some objects.
type Holders struct {
	// ByTag has the values of the rigger:id tag that are this installation's. The name is empty if that resource has
	// ended, or if its adoption has not succeeded.
	ByTag map[string]string
	// ByKey goes by an object's ARN, or else its id, in a state.
	ByKey map[string]string
}

// claim leaves out the objects that a resource has, here or in another installation.
func (f Finder) claim(ctx context.Context, objects []*inventory.Object) error {
	var tagIDs, keys []string
	for _, object := range objects {
		tagIDs = append(tagIDs, object.Tags[resource.TagID])
		keys = append(keys, inventory.Key(object.Values))
	}
	holders, err := f.Holders(ctx, tagIDs, keys)
	if err != nil {
		return err
	}
	for i, object := range objects {
		tagID, tagged := object.Tags[resource.TagID]
		tagger, ours := holders.ByTag[tagID]
		holder := cmp.Or(holders.ByKey[keys[i]], tagger)
		switch {
		case object.Hidden():
		case holder != "":
			object.Exclusion = &cloud.Exclusion{Reason: "It belongs to the resource " + holder + "."}
			object.Managed = true
		case tagged && !ours:
			const foreign = "It has the %s %s of another installation of Rigger; remove the %[2]s if that no longer manages it."
			labels := resource.VendorOfType(object.Type).Labels
			object.Exclusion = &cloud.Exclusion{Reason: fmt.Sprintf(foreign, labels.ID, labels.Noun)}
		}
	}
	return nil
}

// Refusal says why some objects that a plan would take in must not be adopted, or returns "". It asks the cloud only
// if one of them could be an identity that Rigger itself works through.
func Refusal(
	ctx context.Context, dialect *cloud.Dialect, session cloud.Session, planned []cloud.Existing,
) (string, error) {
	surveyor, ok := session.(cloud.Surveyor)
	if !ok {
		return "", nil
	}
	var identities []cloud.Existing
	for _, object := range planned {
		if dialect.Conventions.Identity.MatchString(object.Type) {
			identities = append(identities, object)
		}
	}
	if len(identities) == 0 {
		return "", nil
	}
	exclusions, err := surveyor.Exclusions(ctx)
	for _, object := range identities {
		found := &inventory.Object{Type: object.Type, ID: object.Text("id"), Values: object.Attributes}
		if exclusion := inventory.Excluded(dialect.Conventions, exclusions, found); exclusion != nil {
			return object.Address + ": " + exclusion.Reason, nil
		}
	}
	return "", err
}
