package web

import (
	"bufio"
	"io"
	"net/http"
	"time"
)

// patience is how long a client may send, or take, nothing. A whole upload or
// download has no limit.
const patience = 2 * time.Minute

// bodyBuffer spares an upload a system call for each 4 KiB, which is all that the reader of a form asks for.
const bodyBuffer = 64 << 10

// An exchange notes a response's status, and ends a request whose client stalls.
type exchange struct {
	http.ResponseWriter
	control *http.ResponseController
	status  int
}

func begin(w http.ResponseWriter, r *http.Request) *exchange {
	e := &exchange{w, http.NewResponseController(w), http.StatusOK}
	if r.Body != http.NoBody {
		r.Body = struct {
			io.Reader
			io.Closer
		}{bufio.NewReaderSize(patientBody{r.Body, e.control}, bodyBuffer), r.Body}
	}
	return e
}

// end bounds the server's reading of what is left of the body.
func (e *exchange) end() { _ = e.control.SetReadDeadline(time.Now().Add(patience)) }

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(p []byte) (int, error) {
	deadline := time.Now().Add(patience)
	_ = e.control.SetWriteDeadline(deadline)
	_ = e.control.SetReadDeadline(deadline) // the first write reads what is left of the body
	return e.ResponseWriter.Write(p)
}

type patientBody struct {
	io.Reader
	control *http.ResponseController
}

// Read leaves no deadline behind, since one that passed would cancel the request.
func (b patientBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(patience))
	n, err := b.Reader.Read(p)
	_ = b.control.SetReadDeadline(time.Time{})
	return n, err
}
