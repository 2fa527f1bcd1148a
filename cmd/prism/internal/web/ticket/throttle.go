package ticket

import (
	"crypto/sha256"
	"net/netip"
	"sync"
	"time"
)

const (
	// Window is how long failures count.
	Window = time.Minute
	// Behind a proxy everyone has one address, so its limit is much the higher.
	perName    = 10
	perAddress = 200
)

// A Throttle slows the guessing of passwords. It is safe for concurrent use.
type Throttle struct {
	Now func() time.Time

	mu       sync.Mutex
	since    time.Time
	failures map[guesser]int
}

// A guesser is an address, with the name that it tries or else for all names.
type guesser struct {
	network netip.Prefix
	name    digest
}

// Try calls attempt and counts its failure, unless there have been too many.
func (t *Throttle) Try(from netip.Addr, name string, attempt func() bool) (tried bool) {
	network, _ := from.Prefix(min(from.BitLen(), 64)) // one IPv6 host has a whole /64
	all, one := guesser{network: network}, guesser{network, sha256.Sum256([]byte(name))}
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := t.Now(); t.failures == nil || now.Sub(t.since) >= Window {
		t.since, t.failures = now, map[guesser]int{}
	}
	if t.failures[one] >= perName || t.failures[all] >= perAddress {
		return false
	}
	if !attempt() {
		t.failures[one]++
		t.failures[all]++
	}
	return true
}
