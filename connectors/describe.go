package connectors

import "github.com/prism/prism/connectors/internal/remote"

// A TypeOption is an option that the connections of one type take.
type TypeOption struct {
	Type string
	remote.Option
}

// TypeOptions lists the options of every type, but for those that say how a file is read.
func TypeOptions() (options []TypeOption) {
	for _, kind := range types() {
		for _, o := range kind.Options {
			options = append(options, TypeOption{kind.Name, o})
		}
	}
	return options
}
