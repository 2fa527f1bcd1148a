// Package ticket keeps what signing in gives, in memory: access tokens and
// sessions, which expire, and the count of attempts that failed.
package ticket

import (
	"crypto/rand"
	"crypto/sha256"
	"sync"
	"time"
)

// perOwner is how many tickets one user holds before the oldest gives way.
const perOwner = 1000

// A Book issues tickets that each stand for a value. It is safe for concurrent use.
type Book[T any] struct {
	life time.Duration
	now  func() time.Time

	mu      sync.Mutex
	entries map[digest]entry[T]
	issued  uint64
}

// A digest is the key of a ticket, so that the time of a look-up tells nothing of one.
type digest = [sha256.Size]byte

type entry[T any] struct {
	value   T
	owner   string
	serial  uint64
	expires time.Time
}

// NewBook returns a book whose tickets last for some time.
func NewBook[T any](life time.Duration, now func() time.Time) *Book[T] {
	return &Book[T]{life: life, now: now, entries: map[digest]entry[T]{}}
}

// Issue returns a new ticket.
func (b *Book[T]) Issue(owner string, value T) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var oldest digest
	now, held := b.now(), 0
	for key, e := range b.entries {
		if !e.expires.After(now) {
			delete(b.entries, key)
		} else if e.owner == owner {
			if held++; held == 1 || e.serial < b.entries[oldest].serial {
				oldest = key
			}
		}
	}
	if held >= perOwner {
		delete(b.entries, oldest)
	}
	ticket := rand.Text() + rand.Text()
	b.issued++
	b.entries[sha256.Sum256([]byte(ticket))] = entry[T]{value, owner, b.issued, now.Add(b.life)}
	return ticket
}

// Find returns what a ticket stands for, unless it has expired.
func (b *Book[T]) Find(ticket string) (value T, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e, ok := b.entries[sha256.Sum256([]byte(ticket))]; ok && e.expires.After(b.now()) {
		return e.value, true
	}
	return value, false
}

// Revoke ends a ticket.
func (b *Book[T]) Revoke(ticket string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.entries, sha256.Sum256([]byte(ticket)))
}
