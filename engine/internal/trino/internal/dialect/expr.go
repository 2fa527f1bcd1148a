package dialect

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
)

func (r *renderer) expr(e query.Expr) string {
	switch e := e.(type) {
	case query.Ref:
		return standard.Ref(e)
	case query.Literal:
		return r.literal(e)
	case query.Call:
		// Trino's own rules would give a decimal more digits at each step.
		if e.Type.Kind == catalog.Decimal && e.Op != query.Cast {
			return cast(r.call(e), e.Type)
		}
		return r.call(e)
	case query.Window:
		if e.Call.Op == query.List || e.Call.Op == query.First || e.Call.Distinct {
			return r.refuse("this aggregate over a window")
		}
		if e.Call.Op >= query.RowNumber && e.Call.Op <= query.Lead {
			e.Frame = nil // which they ignore, and Trino refuses
		}
		return r.call(e.Call) + standard.Over(e, r.expr)
	case query.Subquery:
		r.subqueries++
		return r.subquery(e.Select)
	}
	panic(fmt.Sprintf("dialect: unknown expression %T", e))
}

func (r *renderer) call(c query.Call) string {
	args, before := make([]string, len(c.Args)), r.calls
	for i, arg := range c.Args {
		args[i] = r.expr(arg)
	}
	r.calls++
	r.largest = max(r.largest, r.calls-before)
	if sql, ok := r.numeric(c, args); ok {
		return sql
	}
	if sql, ok := r.special(c, args); ok {
		return sql
	}
	if form, ok := forms[c.Op]; ok {
		return standard.Fill(form, args)
	}
	if name, ok := functions[c.Op]; ok {
		return name + "(" + strings.Join(args, ", ") + ")"
	}
	if sql, ok := standard.Call(c, args, r.expr); ok {
		return sql
	}
	return r.refuse("this function with MySQL's result")
}

// special renders the calls whose SQL depends on their arguments.
func (r *renderer) special(c query.Call, args []string) (sql string, ok bool) {
	switch {
	case c.Op == query.Coalesce && len(args) == 1:
		return args[0], true
	case c.Op == query.Greatest || c.Op == query.Least:
		pick := map[query.Op]string{query.Greatest: "max", query.Least: "min"}[c.Op]
		return fmt.Sprintf("array_%s(filter(ARRAY[%s], v -> v IS NOT NULL))", pick, strings.Join(args, ", ")), true
	case c.Op == query.CollationKey || c.Op == query.Fold:
		return r.refuse("a comparison of texts in the collation " + c.Collation.String()), true
	case c.Op == query.Hash:
		return hash(c.Args, args), true
	case c.Op == query.List:
		values := standard.Function("array_agg", c, args[:1], r.expr)
		return fmt.Sprintf("array_join(%s FILTER (WHERE %s IS NOT NULL), %s)", values, args[0], args[1]), true
	case c.Op == query.Like && len(args) == 3:
		return r.like(c, args), true
	case c.Op == query.Format:
		return r.format(c.Args[1], args[0]), true
	}
	return "", false
}

func hash(values []query.Expr, args []string) string {
	for i, value := range values {
		if value.ResultType().Kind == catalog.Double {
			args[i] += " + 0e0" // which drops the sign of a zero
		}
		args[i] = "CAST(" + args[i] + " AS VARCHAR)"
	}
	return "from_big_endian_64(xxhash64(to_utf8(concat_ws(',', " + strings.Join(args, ", ") + "))))"
}

// like drops the escape characters that Trino would refuse: those before an ordinary character.
func (r *renderer) like(c query.Call, args []string) string {
	pattern, constant := c.Args[1].(query.Literal)
	escape, known := c.Args[2].(query.Literal)
	if !constant || !known || len(escape.Text) != 1 {
		return r.refuse("LIKE with a computed pattern")
	}
	var kept []byte
	for text := pattern.Text; text != ""; text = text[1:] {
		if text[0] == escape.Text[0] && len(text) > 1 {
			if text = text[1:]; strings.IndexByte("%_"+escape.Text, text[0]) >= 0 {
				kept = append(kept, escape.Text...)
			}
		}
		kept = append(kept, text[0])
	}
	pattern.Text = string(kept)
	return fmt.Sprintf("(%s LIKE %s ESCAPE %s)", args[0], r.literal(pattern), args[2])
}

// format renders strftime, whose %f Trino would cut to milliseconds.
func (r *renderer) format(layout query.Expr, time string) string {
	constant, _ := layout.(query.Literal)
	var pieces []string
	var run string
	endRun := func() {
		pieces, run = append(pieces, fmt.Sprintf("date_format(v, %s)", r.text(run))), ""
	}
	for text := constant.Text; text != ""; text = text[1:] {
		if text[0] != '%' || len(text) == 1 {
			run += text[:1]
			continue
		}
		text = text[1:]
		switch letter, known := letters[text[0]]; {
		case text[0] == 'f':
			endRun()
			pieces = append(pieces, standard.Fill(fraction, []string{"v"}))
		case known:
			run += letter
		default:
			return r.refuse("this layout of a date")
		}
	}
	if run != "" || len(pieces) == 0 {
		endRun()
	}
	return with("CAST("+time+" AS TIMESTAMP(6))", strings.Join(pieces, " || "))
}
