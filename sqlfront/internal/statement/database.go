package statement

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) createDatabase(s syntax.CreateDatabase) (result, error) {
	return x.define(func() error {
		if err := x.Tx.Define().CreateDatabase(x.ctx, s.Name); err != nil {
			return unless(s.IfNotExists, catalog.DatabaseExists, err)
		}
		return x.Tx.Define().CollateDatabase(x.ctx, s.Name, s.Collation)
	})
}

func (x *execution) alterDatabase(s syntax.AlterDatabase) (result, error) {
	return x.define(func() error {
		collation := x.Tx.Catalog().DatabaseCollation(s.Name)
		if s.Collation != nil {
			collation = *s.Collation
		}
		return x.Tx.Define().CollateDatabase(x.ctx, s.Name, collation)
	})
}
