package wire

import (
	"errors"
	"net"
	"sync"
)

var errGone = errors.New("the connection to the client was lost")

// A listener hands vitess the connections that it is given, from any number of
// sockets or pipes, and knows which are open.
type listener struct {
	arrivals chan net.Conn
	closed   chan struct{}
	close    sync.Once
	open     sync.Map // of *conn
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.arrivals:
		tracked := &conn{c, l}
		l.open.Store(tracked, true)
		return tracked, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Addr() net.Addr { return &net.TCPAddr{} }

type conn struct {
	net.Conn
	listener *listener
}

// Read never reports the end of a file, nor a reset, which vitess would turn
// into one. Either would make an upload that is cut short look complete.
func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if timeout, ok := errors.AsType[net.Error](err); err != nil && (!ok || !timeout.Timeout()) {
		err = errGone
	}
	return n, err
}

func (c *conn) Close() error {
	c.listener.open.Delete(c)
	return c.Conn.Close()
}
