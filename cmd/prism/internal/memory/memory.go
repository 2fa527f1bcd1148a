// Package memory gives statements what the store leaves of --memory.
package memory

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// A Pool is the bytes that statements may keep on Go's heap: two thirds of
// its room. The rest is for garbage, and for rows on their way.
type Pool struct {
	total   int64
	outside func() int64      // what the process holds that is not Go's
	limit   func(int64) int64 // as debug.SetMemoryLimit
	sweep   func()            // returns garbage to the system, which an idle collector does not

	mu             sync.Mutex
	held           int64
	usual, current int64 // the collector's limits
}

// NewPool returns the pool of a process that is to stay within total bytes. While
// statements hold much, it sets the garbage collector's limit by their room.
func NewPool(total int64) *Pool {
	usual := debug.SetMemoryLimit(-1)
	// A statement releases its memory a little before it lets go of it.
	sweeper := time.AfterFunc(math.MaxInt64, debug.FreeOSMemory)
	sweep := func() { sweeper.Reset(200 * time.Millisecond) }
	return &Pool{total: total, limit: debug.SetMemoryLimit, sweep: sweep, usual: usual, current: usual, outside: func() int64 {
		if bytes, ok := outsideGo(); ok {
			return bytes
		}
		return total / 3
	}}
}

// TryAcquire implements sqlfront.Memory.
func (p *Pool) TryAcquire(bytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isMuch(p.held + bytes) {
		// The store keeps to three quarters. Steps spare the collector a new limit at each call.
		step := p.total / 64
		room := max(p.total-p.outside()/step*step, p.total/4)
		if p.held+bytes > room/3*2 {
			return false
		}
		p.setLimit(room / 8 * 7) // which the collector may pass a little
	}
	p.held += bytes
	return true
}

// Release implements sqlfront.Memory.
func (p *Pool) Release(bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held -= bytes; !p.isMuch(p.held) {
		p.setLimit(p.usual)
	}
	if bytes > p.total/8 {
		p.sweep()
	}
}

func (p *Pool) isMuch(bytes int64) bool { return bytes > p.total/32 }

func (p *Pool) setLimit(bytes int64) {
	if bytes != p.current {
		p.limit(bytes)
		p.current = bytes
	}
}

// outsideGo is the resident memory that Go's runtime does not have. Only Linux tells.
func outsideGo() (bytes int64, ok bool) {
	var size, resident int64
	text, _ := os.ReadFile("/proc/self/statm") // without which there is nothing to scan
	if _, err := fmt.Sscan(string(text), &size, &resident); err != nil {
		return 0, false
	}
	own := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(own)
	return max(0, resident*int64(os.Getpagesize())-int64(own[0].Value.Uint64()-own[1].Value.Uint64())), true
}
