package source

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/prism/prism/catalog"
)

// Each reads a source from its start, and visits each block in turn once it is decoded,
// while the next is read on another core. A block's memory is used again for later ones.
func (s *Source) Each(ctx context.Context, visit func(*Block)) error {
	blocks, err := s.Open()
	if err != nil {
		return err
	}
	defer blocks.Close()
	var reading sync.WaitGroup
	defer reading.Wait()
	current, next := new(Block), new(Block)
	readNext := func() { err = readDecoded(blocks, next) }
	reading.Go(readNext)
	for ctx.Err() == nil {
		reading.Wait()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		current, next = next, current
		reading.Go(readNext)
		visit(current)
	}
	return context.Cause(ctx)
}

// readDecoded returns a panic as an error, which fails one statement and not the server.
func readDecoded(blocks Reader, b *Block) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = catalog.Internal.Errorf("the source could not be read: %v", p)
		}
	}()
	if err = blocks.Next(b); err == nil && b.Decode != nil {
		b.Decode(b)
	}
	return err
}
