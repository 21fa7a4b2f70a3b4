package gcp

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Mend makes a module's labels the whole truth, as tags are in other clouds. The provider leaves alone any label that
// the state does not list as given, so one that was added by hand would be no drift, and an import would lack them all.
func (s *session) Mend(_ context.Context, change *tfjson.ResourceChange) (map[string]any, string, error) {
	labels, ignored := vendor.Labels, s.Dialect().IgnoredTags
	before, _ := change.Change.Before.(map[string]any)
	all, _ := before[labels.All()].(map[string]any)
	_, takesLabels := before[labels.Given()]
	if !takesLabels || !cloud.Stays(change) {
		return nil, "", nil
	}
	applied, _ := before["terraform_labels"].(map[string]any)
	values, mended := map[string]any{}, false
	for _, attribute := range labels.Attributes[:len(labels.Attributes)-1] {
		listed, _ := before[attribute].(map[string]any)
		whole := map[string]any{}
		maps.Copy(whole, listed)
		for key, value := range all {
			own := key == labels.ID || key == labels.Owner
			// A module's default labels are listed, though not as given.
			_, known := applied[key]
			if !known && !own && !ignored.SetByOthers(key) {
				whole[key], mended = value, true
			}
		}
		values[attribute] = whole
	}
	if !mended {
		return nil, "", nil
	}
	return values, change.Address + " has labels that Terraform did not set. Planning again, with them in view.", nil
}

// Obstacle knows of a protected object, and of a bucket that is not empty.
func (s *session) Obstacle(
	ctx context.Context, object cloud.Existing, all []cloud.Existing, _ func() (cloud.Session, error),
) (*cloud.Obstacle, error) {
	if object.Attributes["deletion_protection"] == true {
		return &cloud.Obstacle{
			Reason: object.Address + " has deletion protection.",
			Remedy: "Apply it with deletion_protection off first.",
		}, nil
	}
	// The plan deletes a module's own objects before their bucket.
	if object.Type != bucketType || object.Attributes["force_destroy"] == true ||
		slices.ContainsFunc(all, func(other cloud.Existing) bool {
			return other.Type == bucketType+"_object" && other.Text("bucket") == object.Text("name")
		}) {
		return nil, nil
	}
	var page struct{ Items []struct{} }
	err := s.call(ctx, http.MethodGet, storage,
		"b/"+url.PathEscape(object.Text("name"))+"/o?versions=true&maxResults=1", nil, &page)
	if statusOf(err) == http.StatusNotFound || len(page.Items) == 0 && err == nil {
		return nil, nil
	} else if err != nil {
		return nil, explain(ctx, err)
	}
	return &cloud.Obstacle{
		Reason: "The bucket " + object.Text("name") + " is not empty.",
		Remedy: "Move what it holds elsewhere, old versions too. " +
			"Only if nobody needs any of it, force the destroy or, for a replacement, first apply force_destroy.",
	}, nil
}

// CheckChange refuses a machine type that the zone lacks, which Google would say only once the instance is stopped.
func (s *session) CheckChange(ctx context.Context, change *tfjson.ResourceChange) (string, error) {
	size, zone := vendor.Machine.Size(change.Change.After), cloud.Text(change.Change.After, "zone")
	if change.Type != instanceType || size == "" || zone == "" || size == vendor.Machine.Size(change.Change.Before) {
		return "", nil
	}
	route := "projects/" + s.project + "/zones/" + url.PathEscape(zone) + "/machineTypes/" + url.PathEscape(size)
	switch err := s.call(ctx, http.MethodGet, compute, route, nil, nil); statusOf(err) {
	case http.StatusNotFound, http.StatusBadRequest:
		return "", resource.Errorf(CodeUnsupported, "Google Cloud does not offer %s in %s.", size, zone).
			WithHint("Choose another machine type or zone.")
	case http.StatusForbidden:
		return "Rigger may not ask whether " + zone + " offers " + size + ".", nil
	default:
		return "", explain(ctx, err)
	}
}

func (*session) Detours([]*tfjson.ResourceChange) ([]cloud.Detour, error) { return nil, nil }
