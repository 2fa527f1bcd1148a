package schema

import "encoding/json"

// jsonList is a column that has a JSON array, or NULL in place of an empty one.
func jsonList[T, V any](name string, values func(T) []V) Column[T] {
	return Text(name, func(item T) string {
		list := values(item)
		if len(list) == 0 {
			return ""
		}
		text, _ := json.Marshal(list) // which fails for no type that a report has
		return string(text)
	})
}
