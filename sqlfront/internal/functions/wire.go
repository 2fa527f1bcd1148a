package functions

import (
	"bytes"
	"strconv"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
)

// noFraction is how go-mysql-server ends a TIME of whole seconds.
const noFraction = ".000000"

// Respelling sends results with DOUBLE and TIME written as MySQL writes them:
// 1000000 and 10:30:00, where go-mysql-server has 1e+06 and 10:30:00.000000.
func Respelling(send mysql.ResultSpoolFn) mysql.ResultSpoolFn {
	return func(result *sqltypes.Result, more bool) error {
		respell(result)
		return send(result, more)
	}
}

func respell(result *sqltypes.Result) {
	for column, field := range result.Fields {
		if field.Type != sqltypes.Float64 && field.Type != sqltypes.Time {
			continue
		}
		for _, row := range result.Rows {
			text := row[column].Raw()
			if whole, ok := bytes.CutSuffix(text, []byte(noFraction)); ok && field.Type == sqltypes.Time {
				row[column] = sqltypes.MakeTrusted(field.Type, whole)
			} else if bytes.IndexByte(text, 'e') >= 0 {
				f, _ := strconv.ParseFloat(string(text), 64) // strconv wrote it
				row[column] = sqltypes.MakeTrusted(field.Type, []byte(SpellDouble(f)))
			}
		}
	}
}
