package functions

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/collations"
)

// Wherever text in a collation is compared, sorted or hashed, its key stands in for it. The
// collations that a field may have are catalog's. Any other is go-mysql-server's, and stays in the server.

// CollationKey starts the name of the function that gives a text's key in a collation.
const CollationKey = "key in "

// A collation is one other than by bytes, with how firmly a value holds it.
type collation struct {
	id           sql.CollationID
	coercibility byte
}

// The coercibilities that matter here. The lower is the firmer.
const (
	byCollate = 0
	ofAColumn = 2
)

var byBytes collation

// IsCollated reports whether t is text that does not compare by bytes.
func (t Type) IsCollated() bool {
	return t.Kind == Other && t.Declared != nil && types.IsTextOnly(t.Declared)
}

// IsText reports whether t is text in any collation.
func (t Type) IsText() bool { return t.Kind == Text || t.IsCollated() }

func (t Type) collation() collation {
	if text, ok := t.Declared.(sql.StringType); ok && t.IsCollated() {
		return collation{text.Collation(), ofAColumn}
	}
	return byBytes
}

// declared returns the collation as a field would have it, if one can.
func (c collation) declared() (catalog.Collation, bool) {
	if c == byBytes {
		return catalog.ByBytes, true
	}
	return collations.Declared(c.id)
}

// Collation returns that of a text as a field would have it, if one can.
func (t Type) Collation() (catalog.Collation, bool) { return t.collation().declared() }

// Collation returns the one in which the call searches, or of which it makes a key, as a field would have it.
func (c *Call) Collation() (catalog.Collation, bool) { return c.collation.declared() }

// text is the type of text in the collation.
func (c collation) text() Type {
	if c == byBytes {
		return typeFor(Text)
	}
	return Type{Declared: types.CreateLongText(c.id)}
}

func anyCollated(args []Operand) bool {
	return slices.ContainsFunc(args, func(o Operand) bool { return o.Type.IsCollated() })
}

// collationOf is that of the argument which holds its own most firmly, among those that were bound as text.
func collationOf(ctx *sql.Context, args, operands []Operand) (found collation) {
	if !anyCollated(args) {
		return byBytes
	}
	firmest := math.MaxInt
	for i, arg := range args {
		if !operands[i].Type.IsText() || !arg.Type.IsText() {
			continue
		}
		if held := heldBy(ctx, arg); held.rank() < firmest {
			found, firmest = held, held.rank()
		}
	}
	if found.id == collations.Bytes {
		return byBytes
	}
	return found
}

// heldBy is the collation of a text, even if that is by bytes.
func heldBy(ctx *sql.Context, text Operand) collation {
	return collation{cmp.Or(text.Type.collation().id, collations.Bytes), coercibilityOf(ctx, text)}
}

// rank is least for the collation that prevails. Between two that are held as
// firmly, that is the one of the wider character set, and then a binary one.
func (c collation) rank() int {
	width := slices.Index([]sql.CharacterSetID{sql.CharacterSet_ascii, sql.CharacterSet_latin1, sql.CharacterSet_utf8mb3, sql.CharacterSet_utf8mb4}, c.id.CharacterSet())
	rank := 100*int(c.coercibility) - 10*width
	switch {
	case c.id == collations.Bytes:
		return rank - 2
	case strings.HasSuffix(c.id.Name(), "_bin"):
		return rank - 1
	}
	return rank
}

// coercibilityOf does not ask an expression that is rebuilt only to be printed, whose subqueries would panic.
func coercibilityOf(ctx *sql.Context, o Operand) byte {
	printed := transform.InspectExpr(ctx, o.Expr, func(_ *sql.Context, e sql.Expression) (found bool) {
		if subquery, ok := e.(*plan.Subquery); ok {
			_, found = subquery.Query.(*plan.StrExpr)
		}
		return found
	})
	if _, isSubquery := o.Expr.(*plan.Subquery); printed || isSubquery {
		return ofAColumn
	}
	_, coercibility := sql.GetCoercibility(ctx, o.Expr)
	return coercibility
}

// HasCollate reports whether the operand is text that has its collation from a COLLATE.
func (o Operand) HasCollate(ctx *sql.Context) bool {
	return o.Type.IsText() && coercibilityOf(ctx, o) == byCollate
}

// CommonText is the type in which texts meet. It fails where none of their collations prevails.
func CommonText(ctx *sql.Context, args ...Operand) (Type, error) {
	found, err := commonCollation(ctx, args)
	return found.text(), err
}

func commonCollation(ctx *sql.Context, args []Operand) (collation, error) {
	var named []string
	for _, arg := range args {
		if !arg.HasCollate(ctx) {
			continue
		}
		if id, _ := sql.GetCoercibility(ctx, arg.Expr); !slices.Contains(named, id.Name()) {
			named = append(named, id.Name())
		}
	}
	common := collationOf(ctx, args, args)
	if len(named) == 0 && common != byBytes && common.coercibility == ofAColumn {
		for _, arg := range args {
			if arg.Type.IsCollated() && heldBy(ctx, arg).rank() == common.rank() && !slices.Contains(named, arg.Type.collation().id.Name()) {
				named = append(named, arg.Type.collation().id.Name())
			}
		}
	}
	if len(named) > 1 {
		const illegalMix = 1267
		return byBytes, mysql.NewSQLError(illegalMix, mysql.SSUnknownSQLState, "Illegal mix of collations %s; choose one with COLLATE", strings.Join(named, " and "))
	}
	return common, nil
}

// Keyed readies operands to be compared with each other. Where all are text, each
// becomes its key in their common collation. Otherwise no collation plays a part.
func Keyed(ctx *sql.Context, args []Operand) ([]Operand, error) {
	common, err := commonCollation(ctx, args)
	if slices.ContainsFunc(args, func(o Operand) bool { return o.Type.IsCurrency() || !o.Type.IsText() && o.Type.Kind != Null }) {
		common = byBytes
	}
	keys := slices.Clone(args)
	for i, arg := range args {
		if common != byBytes {
			keys[i] = common.keyOf(arg)
		} else if arg.Type.IsText() && !arg.Type.IsCurrency() {
			keys[i] = arg.Cast(typeFor(Text))
		}
	}
	return keys, err
}

func (c collation) keyOf(o Operand) Operand {
	key := derive(CollationKey+c.id.Name(), typeFor(Text), func(_ *sql.Context, _ *Call, v []Value) (Value, error) {
		return c.key(as[string](v[0])), nil
	}, o)
	if call, ok := key.Expr.(*Call); ok {
		call.collation = c
		call.definition.collation = func(*sql.Context, []Operand, []Operand) collation { return c }
		call.definition.givesKey = true
	}
	return key
}

// Key is a text whose bytes are equal, and sort, as those of a text of the type do in its collation.
func (t Type) Key(text string) string { return t.collation().key(text) }

func (c collation) key(text string) string {
	if c == byBytes {
		return text
	}
	if declared, ok := c.declared(); ok {
		return declared.Key(text)
	}
	if c.id.PadAttribute() == "PAD SPACE" {
		text = strings.TrimRight(text, " ")
	}
	weights := make([]byte, 0, 4*len(text))
	for _, weight := range c.weigh(text) {
		weights = binary.BigEndian.AppendUint32(weights, uint32(weight))
	}
	return hex.EncodeToString(weights)
}

// weigh replaces each character of a text by one that stands for all that equal it.
func (c collation) weigh(s string) []rune {
	if declared, ok := c.declared(); ok {
		return []rune(declared.Fold(s))
	}
	runes, weight := []rune(s), c.id.Sorter()
	for i, r := range runes {
		runes[i] = weight(r)
	}
	return runes
}
