package request

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// asks says what a request changes that no plan shows, for whoever must decide on it.
func asks(current, wanted *resource.Resource, order Order) (sentences []string) {
	if order.PromotedFrom != "" {
		sentences = append(sentences, "Take the inputs of "+order.PromotedFrom+".")
	}
	for _, change := range otherChanges(current, wanted) {
		text := "Change " + Phrase(change)
		switch {
		case change.Field == "ttl" && wanted.ExpiresAt == nil:
			text = "Never expire"
		case change.Field == "ttl":
			text = "Expire after " + order.TTL
		case change.Field == "schedule":
			text = "Schedule: " + describeSchedule(wanted.Schedule)
		case change.Field == "protected" && wanted.Protected:
			text = "Protect it"
		case change.Field == "protected":
			text = "Lift its protection"
		case change.Field == "deliver" && wanted.VaultPath() == "":
			text = "Remove its secret from Vault"
		case change.Field == "deliver":
			text = deliveryAsk(wanted)
		case change.Field == "shared_with":
			text = "Share it with " + cmp.Or(resource.Wording(wanted.SharedWith), "nobody")
		case change.Field == "tags":
			text = fmt.Sprintf("Change its catalog tags from %s to %s", cmp.Or(resource.Wording(current.Tags), "none"),
				cmp.Or(resource.Wording(wanted.Tags), "none"))
		}
		sentences = append(sentences, text+".")
	}
	if !maps.Equal(current.RequiredTags, wanted.RequiredTags) {
		sentences = append(sentences, retagAsk(wanted.RequiredTags)+".")
	}
	return sentences
}

func deliveryAsk(wanted *resource.Resource) string {
	return "Keep its outputs in Vault, at " + wanted.SecretPath()
}

// nameVersions has what a run asks say which version of the blueprint it leaves, and which it takes.
func (d *drafter) nameVersions(ctx context.Context, run *resource.Run) error {
	at := slices.Index(run.Asks, "Change "+Phrase(resource.FieldChange{Field: "upgrade"})+".")
	if at < 0 {
		return nil
	}
	from, to := d.Current.BlueprintDigest, d.Wanted.BlueprintDigest
	versions, err := d.tx.BlueprintVersions(ctx, d.Wanted.Blueprint, nil)
	labels := map[string]string{from: resource.ShortDigest(from), to: resource.ShortDigest(to)}
	for _, version := range versions {
		if version.Label != "" {
			labels[version.Digest] = version.Label
		}
	}
	run.Asks[at] = fmt.Sprintf("Change its blueprint from %s to %s.", labels[from], labels[to])
	return err
}

// nameSnapshot has a run say that it brings data in, which its plan shows only as one attribute among many.
func (d *drafter) nameSnapshot(ctx context.Context, run *resource.Run) error {
	if run.Background || !run.Action.CarriesSpec() {
		return nil
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, d.Wanted.BlueprintDigest)
	if err != nil || bp.SnapshotInput() == nil {
		return err
	}
	input := bp.SnapshotInput().Name
	snapshot, _ := d.Wanted.Inputs[input].(string)
	begun := d.Current != nil && d.Current.Applied && d.Current.Inputs[input] == snapshot
	if snapshot == "" || begun && !slices.Contains(run.Options.Replace, bp.RestoredAddress()) {
		return nil
	}
	run.Title = "Restore from a snapshot"
	run.Asks = slices.Insert(run.Asks, 0, fmt.Sprintf("Take the data of the snapshot %s.", snapshot))
	return nil
}
