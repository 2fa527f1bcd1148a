package statement

import (
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) showFiles(container string) (result, error) {
	c, err := x.findContainer(container)
	if err != nil {
		return result{}, err
	}
	return show(schema.Report[source.File]{
		schema.Text("file_name", func(f source.File) string { return f.Name }),
		schema.Int("size", func(f source.File) int64 { return f.Size }),
	}, c.Files...), nil
}

func (x *execution) findContainer(name string) (*job.Container, error) {
	c, err := x.Tx.Containers().Find(name)
	if c == nil && err == nil {
		err = catalog.NoTable.Errorf("there is no file container %s; SHOW FILE CONTAINERS lists them", name)
	}
	return c, err
}

func (x *execution) dropFile(s syntax.DropFile) (result, error) {
	return x.define(func() error { return x.Tx.Containers().DropFile(x.ctx, s.Container, s.File) })
}

func (x *execution) commentContainer(s syntax.CommentContainer) error {
	if c, err := x.findContainer(s.Name); s.Create && c != nil {
		return catalog.TableExists.Errorf("there already is a file container %s", s.Name)
	} else if !s.Create && err != nil {
		return err
	}
	return x.Tx.Containers().Comment(x.ctx, s.Name, s.Comment)
}

func (x *execution) showContainers(name string) (_ result, err error) {
	type c = *job.Container
	all := make([]c, 1)
	if name == "" {
		all, err = x.Tx.Containers().All()
	} else {
		all[0], err = x.findContainer(name)
	}
	if err != nil {
		return result{}, err
	}
	return show(schema.Report[c]{
		schema.Text("container_name", func(c c) string { return c.Name }),
		schema.Int("files", func(c c) int64 { return int64(len(c.Files)) }),
		schema.Text("expires_at", func(c c) string { return c.Expires.Format(time.DateTime) }),
		schema.Text("comment", func(c c) string { return c.Comment }),
	}, all...), nil
}
