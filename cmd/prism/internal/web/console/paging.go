package console

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// sampleRows is how many rows of a table, or rejects of an activity, a page shows.
const sampleRows = 50

// A paged is one page of a list, with the addresses of those beside it.
type paged[T any] struct {
	Items          []T
	Previous, Next string
	// First and Last number the items from 1. Total is 0 if it is not known.
	First, Last, Total int64
}

// turnTo lists the page that the request asks for.
func turnTo[T any](v *visit, size int, list func(skip, limit int) ([]T, error)) (p paged[T], err error) {
	page, err := strconv.ParseUint(cmp.Or(v.query("page"), "1"), 10, 24)
	if err != nil || page == 0 {
		return p, data.Invalid("page", "page is a number from 1")
	}
	address := func(to uint64) string {
		query := v.URL.Query()
		query.Set("page", fmt.Sprint(to))
		return "?" + query.Encode()
	}
	skip := int(page-1) * size
	p.Items, err = list(skip, size+1)
	if len(p.Items) > size {
		p.Items, p.Next = p.Items[:size], address(page+1)
	}
	if page > 1 {
		p.Previous = address(page - 1)
	}
	p.First, p.Last = int64(skip+1), int64(skip+len(p.Items))
	return p, err
}

// pageIn is turnTo for a list that is at hand.
func pageIn[T any](v *visit, items []T) (paged[T], error) {
	p, err := turnTo(v, sampleRows, func(skip, limit int) ([]T, error) {
		return items[min(skip, len(items)):min(skip+limit, len(items))], nil
	})
	p.Total = int64(len(items))
	return p, err
}
