package duckdb

/*
#include <stdint.h>
#include <stdlib.h>

void prismFeedBind(void *info);
void prismFeedInit(void *info);
void prismFeedInitThread(void *info);
void prismFeedScan(void *info, void *chunk);
void prismFeedFree(void *box);
*/
import "C"

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/cgo"
	"sync/atomic"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/store"
)

// feedFunction is the table function through which DuckDB pulls a store.Feed.
// Its own threads run the cursors, so a block is parsed, validated and
// compressed on one core, with no queue between.
const feedFunction = "prism_feed"

type feed struct {
	store.Feed
	log *slog.Logger
	fed *atomic.Int64 // counts the bytes of text
	err atomic.Pointer[error]
	// begun is the scan that peek has started, until a thread takes it over.
	begun atomic.Pointer[scan]
}

// peek returns the first batch, which is still to be given to DuckDB. It is empty after a failure, which is
// likewise left for the statement that reads the feed.
func (f *feed) peek() batch.Batch {
	s := &scan{feed: f}
	s.err = s.advance()
	f.begun.Store(s)
	return s.batch
}

// release lets go of the source, since a statement that is kept for later keeps the feed that it first read.
func (f *feed) release() {
	f.Cursor = nil
	f.begun.Store(nil)
}

// takeError returns, once, the failure that ended the feed early. DuckDB is
// not told of it, since that would abort the transaction.
func (f *feed) takeError() error {
	if err := f.err.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// A scan is one thread's reading of a feed.
type scan struct {
	feed  *feed
	next  store.Cursor
	batch batch.Batch
	row   int   // the first of batch that DuckDB has not had
	err   error // that has ended it
}

// advance reads the next batch, which may be empty.
func (s *scan) advance() (err error) {
	defer func() { // a panic must not unwind through C
		if p := recover(); p != nil {
			err = catalog.Recovered(s.feed.log, fmt.Sprint(p))
		}
	}()
	if s.next == nil {
		s.next = s.feed.Cursor()
	}
	s.row = 0
	if s.batch, err = s.next(); err != nil {
		s.batch = nil
		return err
	}
	for i := range s.batch {
		s.feed.fed.Add(int64(len(s.batch[i].Bytes)))
	}
	return nil
}

func (s *scan) fill(chunk duck.DataChunk) {
	end := min(s.batch.Len(), s.row+int(duck.VectorSize()))
	for i := range s.batch {
		writeVector(duck.DataChunkGetVector(chunk, duck.IdxT(i)), &s.batch[i], s.row, end)
	}
	duck.DataChunkSetSize(chunk, duck.IdxT(end-s.row))
	s.row = end
}

func registerFeed(c *conn) error {
	f := duck.CreateTableFunction()
	defer duck.DestroyTableFunction(&f)
	handle := duck.CreateLogicalType(duck.TypeBigInt)
	defer duck.DestroyLogicalType(&handle)
	duck.TableFunctionSetName(f, feedFunction)
	duck.TableFunctionAddParameter(f, handle)
	duck.TableFunctionSetBind(f, C.prismFeedBind)
	duck.TableFunctionSetInit(f, C.prismFeedInit)
	duck.TableFunctionSetLocalInit(f, C.prismFeedInitThread)
	duck.TableFunctionSetFunction(f, C.prismFeedScan)
	if duck.RegisterTableFunction(c.handle, f) == duck.StateError {
		return catalog.StoreFailed.Errorf("cannot register the feed with DuckDB")
	}
	return nil
}

// box gives C a pointer that stands for v, until prismFeedFree.
func box[T any](v *T) unsafe.Pointer {
	p := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(p) = cgo.NewHandle(v)
	return p
}

func unbox[T any](h cgo.Handle) *T {
	v, _ := h.Value().(*T)
	return v
}

//export prismFeedFree
func prismFeedFree(p unsafe.Pointer) {
	(*cgo.Handle)(p).Delete()
	C.free(p)
}

//export prismFeedBind
func prismFeedBind(p unsafe.Pointer) {
	info := duck.BindInfo{Ptr: p}
	argument := duck.BindGetParameter(info, 0)
	defer duck.DestroyValue(&argument)
	f := unbox[feed](cgo.Handle(duck.GetInt64(argument)))
	for _, c := range f.Columns {
		t := logicalType(c.Type)
		duck.BindAddResultColumn(info, c.Name, t)
		duck.DestroyLogicalType(&t)
	}
	duck.BindSetBindData(info, box(f), C.prismFeedFree)
}

//export prismFeedInit
func prismFeedInit(p unsafe.Pointer) {
	duck.InitSetMaxThreads(duck.InitInfo{Ptr: p}, duck.IdxT(runtime.GOMAXPROCS(0)))
}

//export prismFeedInitThread
func prismFeedInitThread(p unsafe.Pointer) {
	info := duck.InitInfo{Ptr: p}
	f := unbox[feed](*(*cgo.Handle)(duck.InitGetBindData(info)))
	duck.InitSetInitData(info, box(cmp.Or(f.begun.Swap(nil), &scan{feed: f})), C.prismFeedFree)
}

//export prismFeedScan
func prismFeedScan(info, chunk unsafe.Pointer) {
	s := unbox[scan](*(*cgo.Handle)(duck.FunctionGetLocalInitData(duck.FunctionInfo{Ptr: info})))
	if s.feed.err.Load() != nil {
		return
	}
	for s.err == nil && s.row == s.batch.Len() {
		s.err = s.advance()
	}
	switch {
	case s.err == nil:
		s.fill(duck.DataChunk{Ptr: chunk})
	case s.err != io.EOF:
		s.feed.err.CompareAndSwap(nil, &s.err)
	}
}
