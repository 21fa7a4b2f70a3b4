package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
)

const pageSize = "500"

// pages yields the items of a list, fetching each page when it is reached. An error ends the sequence.
func pages[T any](ctx context.Context, c *Client, path string, filter url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		params := query("limit", pageSize)
		maps.Copy(params, filter)
		for {
			page, err := get[Page[T]](ctx, c, path, params)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
			params.Set("cursor", page.NextCursor)
		}
	}
}

// Collect returns every item of a list.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// Page is one part of a list.
type Page[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor,omitempty" doc:"Pass as cursor for the next page. Absent on the last."`
}
