// Package settings refuses the values of system variables that would change an
// answer in MySQL, and that go-mysql-server would take and then ignore.
package settings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// A fixed setting takes only the value by which Prism works.
type fixed struct {
	value   any // as go-mysql-server holds it
	because string
}

var fixedSettings = map[string]fixed{
	"div_precision_increment":         {int64(4), "a quotient has four more digits than its dividend, so CAST the dividend to get more"},
	"timestamp":                       {float64(0), "the clock cannot be set, so use AS OF to read the past"},
	"explicit_defaults_for_timestamp": {int8(1), "a TIMESTAMP field has only the default that it is given"},
	"pseudo_thread_id":                {int64(0), "a connection keeps its own id"},
	"rand_seed1":                      {int64(0), "RAND takes its seed as an argument"},
	"last_insert_id":                  {int64(0), "SELECT LAST_INSERT_ID(n) sets it"},
	"auto_increment_increment":        {int64(1), "AUTO_INCREMENT counts in ones"},
	"auto_increment_offset":           {int64(1), "ALTER TABLE … AUTO_INCREMENT = n says where to start"},
}

// Variables returns system variables to take the place of go-mysql-server's own.
func Variables() ([]sql.SystemVariable, error) {
	edits := map[string]func(*sql.MysqlSystemVariable){"sql_mode": guardModes, "lc_time_names": guardLocale, "max_allowed_packet": statePacket}
	for name, f := range fixedSettings {
		edits[name] = f.guard
	}
	var variables []sql.SystemVariable
	for name, edit := range edits {
		found, _, _ := sql.SystemVariables.GetGlobal(name)
		stock, ok := found.(*sql.MysqlSystemVariable)
		if !ok {
			return nil, catalog.Internal.Errorf("go-mysql-server has no system variable %s", name)
		}
		variable := *stock
		edit(&variable)
		variables = append(variables, &variable)
	}
	return variables, nil
}

func (f fixed) guard(v *sql.MysqlSystemVariable) {
	if _, ok := f.value.(float64); ok {
		v.Type = types.NewSystemDoubleType(v.Name, 0, math.MaxInt32) // the library's own range leaves out 0
	}
	v.Default = f.value
	v.NotifyChanged = func(_ *sql.Context, _ sql.SystemVariableScope, set sql.SystemVarValue) error {
		if set.Val != f.value {
			return catalog.Unsupported.Errorf("%s can only be %v: %s", v.Name, f.value, f.because)
		}
		return nil
	}
}

// statePacket tells drivers the size by which they cut up a batch of rows.
func statePacket(v *sql.MysqlSystemVariable) { v.Default = int64(functions.MaxValue) }

func guardLocale(v *sql.MysqlSystemVariable) {
	v.Default = "en_US"
	v.NotifyChanged = func(_ *sql.Context, _ sql.SystemVariableScope, set sql.SystemVarValue) error {
		// 0 is the number of en_US.
		if locale := strings.ToLower(fmt.Sprint(set.Val)); locale != "0" && !strings.HasPrefix(locale, "en_") {
			return catalog.Unsupported.Errorf("lc_time_names cannot be '%.20s': days and months have their English names", set.Val)
		}
		return nil
	}
}

// refusedModes says why each is refused. Any other mode works, or only chooses
// between an error and a bent value, which Prism never stores.
var refusedModes = map[string]string{
	"ALLOW_INVALID_DATES":      "every date is one of the calendar",
	"HIGH_NOT_PRECEDENCE":      "put what NOT applies to in parentheses",
	"PAD_CHAR_TO_FULL_LENGTH":  "use RPAD to pad a text",
	"TIME_TRUNCATE_FRACTIONAL": "a fraction of a second is always rounded",
}

func guardModes(v *sql.MysqlSystemVariable) {
	v.NotifyChanged = func(_ *sql.Context, scope sql.SystemVariableScope, set sql.SystemVarValue) error {
		modes, err := modesOf(set)
		if err != nil {
			return err
		}
		for _, mode := range modes {
			// MySQL Workbench sets this pair in each script. An invalid date is then an error, and never a wrong value.
			isWorkbenchs := mode == "ALLOW_INVALID_DATES" && slices.Contains(modes, "TRADITIONAL")
			if because, ok := refusedModes[mode]; ok && !isWorkbenchs {
				return catalog.Unsupported.Errorf("sql_mode cannot have %s: %s", mode, because)
			}
		}
		// A client that has not asked for the mode would go on escaping, and its text could then end a string.
		if scope.IsGlobalOnly() && slices.Contains(modes, sql.NoBackslashEscapes) {
			return catalog.Unsupported.Errorf("the global sql_mode cannot have %s: set it in each session that wants it", sql.NoBackslashEscapes)
		}
		return nil
	}
}

func modesOf(set sql.SystemVarValue) ([]string, error) {
	members, isSet := set.Var.GetType().(sql.SetType)
	bits, isBits := set.Val.(uint64)
	if !isSet || !isBits {
		return nil, catalog.Internal.Errorf("go-mysql-server holds sql_mode as %T", set.Val)
	}
	text, err := members.BitsToString(bits)
	return strings.Split(text, ","), err
}
