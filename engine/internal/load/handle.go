package load

import "github.com/prism/prism/engine/internal/access"

// A Handle is a user's way to change rows within their own transaction.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }
