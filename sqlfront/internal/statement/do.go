package statement

import "io"

// do computes some expressions, and drops their values.
func (x *execution) do(expressions string) (result, error) {
	rows, err := x.planner.Select(x.fork(), "SELECT "+expressions)
	if err != nil {
		return result{}, err
	}
	defer rows.Close()
	if _, err := rows.Next(); err != nil && err != io.EOF {
		return result{}, err
	}
	return done(), nil
}
