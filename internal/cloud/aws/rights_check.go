package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
)

// shortfalls gathers the lines of one warning, and says each once.
type shortfalls struct{ lines, hints []string }

func (s *shortfalls) add(hint, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if !slices.Contains(s.lines, line) {
		s.lines = append(s.lines, line)
	}
	if !slices.Contains(s.hints, hint) {
		s.hints = append(s.hints, hint)
	}
}

// CheckRights warns of each optional right that the client's role lacks, or that cannot be checked. It only reads.
func (c *Client) CheckRights(ctx context.Context, regions []string) error {
	principal, err := c.Principal(ctx)
	if err != nil {
		return err
	}
	var found shortfalls
	rights := append(OptionalRights(principal), diskKeyRights(ctx, c, regions, &found)...)
	for _, right := range rights {
		denied, err := c.Denied(ctx, principal, right.Use)
		if err != nil {
			found.add(right.Hint, "Cannot tell whether the role has %s, which %s: %s",
				strings.Join(right.Actions, ", "), right.Purpose,
				whyUnknown(err, "iam:SimulatePrincipalPolicy"))
		} else if len(denied) > 0 {
			found.add(right.Hint, "The role lacks %s, which %s.", strings.Join(denied, ", "), right.Purpose)
		}
	}
	if len(found.lines) == 0 {
		return nil
	}
	return &probe.Warning{Message: strings.Join(found.lines, "\n"), Hint: strings.Join(found.hints, "\n")}
}

// diskKeyRights returns the rights that the regions' keys call for, and notes each region that does not tell.
func diskKeyRights(ctx context.Context, client *Client, regions []string, found *shortfalls) (rights []Right) {
	for _, region := range regions {
		rejection, ok := errors.AsType[*resource.Error](CheckRegion(ctx, client, region))
		if ok {
			found.add(rejection.Hint, "%s", rejection.Message)
			continue
		}
		keys, err := client.In(region).CustomerDiskKeys(ctx)
		if err != nil {
			found.add(ReapplyHint,
				"Cannot tell whether disks use a customer-managed key, "+
					"which needs ebs_key_arns in deploy/vault-iam: %s",
				whyUnknown(err, "ec2:GetEbsDefaultKmsKeyId"))
		}
		for _, key := range keys {
			rights = append(rights, DiskKeyRight(key, region))
		}
	}
	return rights
}

func whyUnknown(err error, action string) string {
	known, ok := errors.AsType[*resource.Error](err)
	switch {
	case !ok:
		return err.Error()
	case known.Code == CodeDenied:
		return "the role lacks " + action + "."
	default:
		return known.Message
	}
}
