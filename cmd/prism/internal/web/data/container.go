package data

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"unicode"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront/script"
)

// NewID returns 32 random hexadecimal digits.
func NewID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // which never fails
	return hex.EncodeToString(id[:])
}

// A Container is one of the user's file containers.
type Container struct{ Name, Comment string }

func readContainer(r row) Container { return Container{r.text("container_name"), r.text("comment")} }

// Containers lists the user's file containers.
func (c *Conn) Containers(ctx context.Context) ([]Container, error) {
	return list(ctx, c, "SHOW FILE CONTAINERS", readContainer)
}

// Container finds a file container.
func (c *Conn) Container(ctx context.Context, name string) (Container, error) {
	return first(ctx, c, "file container", "SHOW FILE CONTAINER "+script.Name(name), readContainer)
}

// DropContainer removes a file container, even for a request that has been
// given up. If that fails, the container expires.
func (c *Conn) DropContainer(ctx context.Context, name string) {
	if ctx.Err() != nil {
		c.Close()
	}
	_ = c.Exec(context.WithoutCancel(ctx), "DROP FILE CONTAINER "+script.Name(name))
}

// A File is one file of a container.
type File struct {
	Name string
	Size int64
}

// Files lists a container's files, in order of arrival.
func (c *Conn) Files(ctx context.Context, container string) ([]File, error) {
	return list(ctx, c, "SHOW FILES IN FILE CONTAINER "+script.Name(container), func(r row) File { return File{r.text("file_name"), r.int("size")} })
}

// DropFile removes a file from a container. Of several that have its name, it removes the oldest.
func (c *Conn) DropFile(ctx context.Context, container, name string) error {
	return c.Exec(ctx, "ALTER FILE CONTAINER "+script.Name(container)+" DROP FILE "+script.Text(name))
}

// Upload streams a part of a form into a container. One that is cut short is not kept.
func (c *Conn) Upload(ctx context.Context, container string, part *multipart.Part) (File, error) {
	body := &counter{r: part}
	name := fileName(part.FileName())
	err := c.with(ctx, func(db *client.Client) error {
		return db.Send(ctx, NewID()+"/"+name, body, func(path string) string {
			return "LOAD DATA LOCAL INFILE " + path + " INTO FILE CONTAINER " + script.Name(container)
		})
	})
	if err != nil {
		c.Close() // the driver may have hung up
	}
	switch {
	case body.err == io.EOF && body.n == 0:
		err = Invalid(part.FormName(), "the file %s is empty", name)
	case body.err != nil && body.err != io.EOF:
		err = Refuse(http.StatusBadRequest, "the upload of %s was cut short, and was not kept: %v", name, body.err)
	}
	return File{name, body.n}, err
}

// fileName is a sender's name for a file, as one short line without folders.
func fileName(sent string) string {
	name := []rune(sent[strings.LastIndexAny(sent, `/\`)+1:])
	clean := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, string(name[max(0, len(name)-200):]))
	if strings.Trim(clean, ". ") == "" {
		return "upload"
	}
	return clean
}

type counter struct {
	r   io.Reader
	n   int64
	err error
}

// Read fills p, since each read becomes a packet. Unlike io.ReadFull, it tells the end of a part from one that is cut short.
func (c *counter) Read(p []byte) (n int, err error) {
	for n < len(p) && c.err == nil {
		var more int
		more, c.err = c.r.Read(p[n:])
		n += more
	}
	c.n += int64(n)
	return n, c.err
}
