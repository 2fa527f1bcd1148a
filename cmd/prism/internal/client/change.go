package client

import "context"

// Change runs an INSERT or its like, and returns how many rows it has affected.
func (c *Client) Change(ctx context.Context, statement string) (int64, error) {
	result, err := c.conn.ExecContext(ctx, statement)
	if err != nil {
		return 0, explain(err)
	}
	return result.RowsAffected()
}
