package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const (
	defaultPage = 20
	maxPage     = 1000
)

type list[T any] struct {
	Total int `json:"total"`
	Data  []T `json:"data"`
}

// page shows the items that a request's name, offset and limit pick.
func page[T, V any](c *call, items []T, name func(T) string, show func(T) (V, error)) (l list[V], err error) {
	query, bounds := c.URL.Query(), map[string]int{"limit": defaultPage, "offset": 0}
	for key := range bounds {
		if text := query.Get(key); text != "" {
			if bounds[key], err = strconv.Atoi(text); err != nil || bounds[key] < 0 {
				return l, data.Invalid(key, "%s is a whole number from 0, and not %q", key, text)
			}
		}
	}
	if bounds["limit"] > maxPage {
		return l, data.Invalid("limit", "limit is at most %d; use offset for the rest", maxPage)
	}
	if want := query.Get("name"); want != "" {
		items = slices.DeleteFunc(items, func(item T) bool { return !strings.EqualFold(name(item), want) })
	}
	l = list[V]{len(items), []V{}}
	items = items[min(bounds["offset"], len(items)):]
	for _, item := range items[:min(bounds["limit"], len(items))] {
		if shown, err := show(item); err == nil {
			l.Data = append(l.Data, shown)
		} else if !data.Is(err, http.StatusNotFound) { // or else it has just been dropped
			return l, err
		}
	}
	return l, nil
}

// The levels of detail.
const (
	summary     = "summary"
	full        = "full"
	permissions = "permissions"
)

func (c *call) level() (string, error) {
	level := strings.ToLower(cmp.Or(c.URL.Query().Get("type"), c.URL.Query().Get("format"), summary))
	if level != summary && level != full && level != permissions {
		return "", data.Invalid("type", "type is summary, full or permissions, and not %q", level)
	}
	return level, nil
}
