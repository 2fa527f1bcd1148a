package input

// FileNames returns the names of the first files that have been opened, and how many there are in all.
func (in *Input) FileNames() (first []string, all int) {
	const most = 20 // which keeps an activity's record small
	for _, f := range in.contents[:min(most, len(in.contents))] {
		first = append(first, entryName(f.Name))
	}
	return first, len(in.contents)
}
