package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// search is what discover and adopt look for.
type search struct {
	regions, tags []string
	kind          string
	noScan        bool
}

func (s *search) flags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.regions, "region", nil, "only in these regions (default: all that some owner may use)")
	cmd.Flags().StringVar(&s.kind, "type", "", "only of this type: instance, bucket, or an instance type such as t3.micro")
	cmd.Flags().StringArrayVar(&s.tags, "tag", nil, "only with this tag, as KEY or KEY=VALUE; repeat it to require several")
	cmd.Flags().BoolVar(&s.noScan, "no-scan", false, "use what the last scan found")
}

func (a *app) discoverCommand() *cobra.Command {
	var s search
	var ids []string
	cmd := a.remote("discover [ID...]", "List the instances and buckets that Rigger does not manage", func(ctx context.Context, args []string) error {
		found, gaps, err := a.discover(ctx, s, slices.Concat(args, ids))
		if err != nil {
			return err
		}
		_ = a.result(found, func() {
			tabulate(a, found, "OBJECT TYPE ACCOUNT REGION NAME NOTE", func(d client.Discovery) []string {
				kind, _ := d.Inputs["instance_type"].(string)
				if kind == "" {
					kind = map[string]string{resource.InstanceBlueprint: "instance", resource.BucketBlueprint: "bucket"}[d.Blueprint]
				}
				return []string{d.CloudID, kind, d.AccountID, d.Region, d.Name, d.Skipped}
			})
		})
		return incomplete(gaps)
	})
	s.flags(cmd)
	cmd.Flags().StringSliceVar(&ids, "id", nil, "only these instance ids and bucket names, like the arguments")
	return cmd
}

// discover scans, and returns what matches and has one of the ids, if any are given. gaps are the places that the scan
// could not read.
func (a *app) discover(ctx context.Context, s search, ids []string) (found []client.Discovery, gaps []client.ScanFailure, err error) {
	filter := client.DiscoveryFilter{Type: s.kind}
	// A filter that the API refuses should not cost a scan first.
	for _, tag := range append(slices.Clone(s.tags), "") {
		for _, err := range a.api.Discoveries(ctx, client.DiscoveryFilter{Type: s.kind, Tag: tag, ID: "-"}) {
			if err != nil {
				return nil, nil, err
			}
		}
	}
	if !s.noScan {
		if gaps, err = a.scan(ctx, s.regions); err != nil {
			return nil, nil, err
		}
	}
	if found, err = client.Collect(a.api.Discoveries(ctx, filter)); err != nil {
		return nil, nil, err
	}
	return slices.DeleteFunc(found, func(d client.Discovery) bool {
		return !among(ids, d.CloudID) || !among(s.regions, d.Region) || slices.ContainsFunc(s.tags, func(tag string) bool { return !hasTag(d, tag) })
	}), gaps, nil
}

// among reports whether a filter's values hold one. An empty filter holds everything.
func among(typed []string, value string) bool {
	return len(typed) == 0 || slices.ContainsFunc(typed, func(text string) bool { return resource.Fold(text) == resource.Fold(value) })
}

func hasTag(d client.Discovery, tag string) bool {
	key, wanted, valued := strings.Cut(tag, "=")
	value, has := d.Tags[strings.TrimSpace(key)]
	return has && (!valued || value == strings.TrimSpace(wanted))
}

func (a *app) scan(ctx context.Context, regions []string) ([]client.ScanFailure, error) {
	progress := startProgress(a.log)
	defer progress.stop()
	scan, err := a.api.Discover(ctx, regions...)
	if err != nil {
		return nil, err
	}
	progress.set("scanning " + strings.Join(scan.Regions, ", "))
	if scan, err = a.api.WaitForScan(ctx, scan.ID); err != nil {
		return nil, err
	}
	progress.above(func() {
		for _, gap := range scan.Failures {
			a.log.say(yellow, "%s: %s", strings.Join(strings.Fields("Not scanned "+gap.AccountID+" "+gap.Region), " "), gap.Error)
		}
	})
	return scan.Failures, nil
}

// incomplete fails a command that has done what it could with a partial scan.
func incomplete(gaps []client.ScanFailure) error {
	if len(gaps) == 0 {
		return nil
	}
	return resource.Errorf("scan_failed", "The scan could not read everywhere, so objects may be missing or out of date.").
		WithHint("Mend the cause above, or choose other regions with --region.")
}
