package query

// Constants returns the result of a query that is just one row of constants.
func (s *Select) Constants() (row []Literal, ok bool) {
	if s.From != nil || s.Where != nil || s.Having != nil || s.Limit != nil || s.Offset > 0 {
		return nil, false
	}
	for _, c := range s.Columns {
		value, ok := c.Expr.(Literal)
		if !ok {
			return nil, false
		}
		row = append(row, value)
	}
	return row, true
}
