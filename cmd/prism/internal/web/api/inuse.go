package api

import (
	"net/http"
	"strings"
	"sync"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// inUse keeps a bucket from being completed twice, or while a file is on its
// way, which would then be accepted and never loaded.
type inUse struct {
	mu sync.Mutex
	// uploads counts those under way, or is completing.
	uploads map[bucketKey]int
}

const completing = -1

type bucketKey struct{ user, id string }

// claim takes a call's bucket for an upload, or else for that call alone.
func (u *inUse) claim(c *call, alone bool) (release func(), err error) {
	key, step := bucketKey{c.db.User(), strings.ToLower(c.PathValue("id"))}, 1
	u.mu.Lock()
	defer u.mu.Unlock()
	switch n := u.uploads[key]; {
	case n == completing:
		return nil, data.Refuse(http.StatusConflict, "the bucket is being completed")
	case alone && n > 0:
		return nil, data.Refuse(http.StatusConflict, "a file is still being uploaded to the bucket; complete it after that")
	case alone:
		step = completing
	}
	u.uploads[key] += step
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.uploads[key] -= step; u.uploads[key] == 0 {
			delete(u.uploads, key)
		}
	}, nil
}
