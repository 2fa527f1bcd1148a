package batch

// Map makes a new vector of Texts, with what a function appends for each text of this one.
func (v *Vector) Map(appendTo func(to, text []byte) []byte) *Vector {
	mapped := &Vector{Type: v.Type, Nulls: v.Nulls, Ends: make([]int, len(v.Nulls)), Bytes: make([]byte, 0, 2*len(v.Bytes))}
	for row, isNull := range v.Nulls {
		if !isNull {
			mapped.Bytes = appendTo(mapped.Bytes, v.Text(row))
		}
		mapped.Ends[row] = len(mapped.Bytes)
	}
	return mapped
}
