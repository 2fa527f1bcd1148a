package validate

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// acrossColumns does some work on each of a block's columns, on all cores. The work on one must not touch another's.
func acrossColumns(columns int, work func(column int)) {
	var next atomic.Int64
	var panicked atomic.Pointer[string]
	var workers sync.WaitGroup
	for range min(columns, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					panicked.Store(new(fmt.Sprint(p)))
				}
			}()
			for column := int(next.Add(1)) - 1; column < columns; column = int(next.Add(1)) - 1 {
				work(column)
			}
		})
	}
	workers.Wait()
	if p := panicked.Load(); p != nil { // on the statement's own goroutine it fails only that
		panic(*p)
	}
}
