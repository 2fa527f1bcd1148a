// Package statement runs Prism's own statements, and those of MySQL's that
// write. It hooks into go-mysql-server as its parser, and leaves it the rest.
package statement

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/diagnostics"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// executeProcedure runs its argument, for drivers that can only prepare what MySQL knows.
const executeProcedure = "prism_execute"

// A Parser is a sql.Parser. Its Analyzer must be set before a statement runs.
type Parser struct {
	Analyzer *analyzer.Analyzer
	// OnRootPassword, unless nil, is told when a statement has changed it.
	OnRootPassword func(string) error

	known knownFields
}

// ParseSimple implements sql.Parser.
func (p *Parser) ParseSimple(text string) (ast.Statement, error) {
	statement, _, err := p.ParseOneWithOptions(context.Background(), text, ast.ParserOptions{})
	return statement, err
}

// Parse implements sql.Parser, for a text as its client wrote it.
func (p *Parser) Parse(ctx *sql.Context, text string, multi bool) (ast.Statement, string, string, error) {
	return p.parseFirst(ctx, text, multi, session.Of(ctx).Mode(), syntax.MeasureSent)
}

// ParseWithOptions implements sql.Parser, for a view or a prepared statement, whose text is escaped.
func (p *Parser) ParseWithOptions(ctx context.Context, text string, _ rune, multi bool, options ast.ParserOptions) (ast.Statement, string, string, error) {
	return p.parseFirst(ctx, text, multi, modeOf(options), syntax.Measure)
}

func modeOf(options ast.ParserOptions) syntax.Mode {
	return syntax.Mode{ANSIQuotes: options.AnsiQuotes, PipesAsConcat: options.PipesAsConcat}
}

// A measurer finds the first statement of a text.
type measurer func(string, syntax.Mode) (syntax.Span, error)

func (p *Parser) parseFirst(ctx context.Context, text string, multi bool, mode syntax.Mode, measure measurer) (statement ast.Statement, parsed, rest string, err error) {
	span, err := measure(text, mode)
	parsed, rest = mode.Escaped(strings.TrimSpace(text[:span.End])), text[span.Next:]
	// To MySQL this is a comment, and vitess would run it. MariaDB's dumps start with one.
	for closed := true; closed && strings.HasPrefix(parsed, "/*M!"); parsed = strings.TrimSpace(parsed) {
		_, parsed, closed = strings.Cut(parsed, "*/")
	}
	if isBlank(rest) {
		rest = ""
	} else if !multi && err == nil {
		err = errSecondStatement(text, rest, mode)
	}
	if err == nil {
		statement, err = p.parse(ctx, parsed, span.Parameters, mode)
	}
	return statement, parsed, rest, err
}

func errSecondStatement(text, rest string, mode syntax.Mode) error {
	if err := syntax.CheckNoProgram(text, mode); err != nil {
		return err
	}
	return catalog.Syntax.Errorf("syntax error near '%.40s': this connection takes one statement at a time", syntax.Redact(strings.TrimSpace(rest)))
}

// ParseOneWithOptions implements sql.Parser, for statements that are being prepared.
func (p *Parser) ParseOneWithOptions(ctx context.Context, text string, options ast.ParserOptions) (ast.Statement, int, error) {
	span, err := syntax.MeasureSent(text, modeOf(options))
	if err != nil {
		return nil, 0, err
	}
	intend(ctx, session.Checking)
	statement, err := p.parse(ctx, text[:span.End], span.Parameters, modeOf(options))
	return statement, span.Next, err
}

func intend(ctx context.Context, intent session.Intent) {
	if sqlCtx, _ := ctx.(*sql.Context); session.Of(sqlCtx) != nil {
		session.Of(sqlCtx).Intend(intent)
	}
}

func startsWith(text, word string) bool { return (&syntax.Lexer{Text: text}).Next().Is(word) }

func isBlank(text string) bool {
	l := syntax.Lexer{Text: text}
	token := l.Next()
	for token.Is(";") {
		token = l.Next()
	}
	return token.Kind == syntax.End
}

func (p *Parser) parse(ctx context.Context, text string, parameters int, mode syntax.Mode) (ast.Statement, error) {
	sqlCtx, _ := ctx.(*sql.Context)
	database := ""
	if sqlCtx != nil {
		database = sqlCtx.GetCurrentDatabase()
	}
	current := session.Of(sqlCtx)
	if current != nil {
		current.Fetcher = p
	}
	own, err := syntax.Parse(text, database, mode)
	switch _, isMerge := own.(syntax.Merge); {
	case err != nil:
		return nil, err
	case isMerge:
		return p.inject(parameters, func(x *execution) (result, error) { return x.own(own) }), nil
	case own != nil:
		return p.inject(0, func(x *execution) (result, error) { return x.own(own) }), nil
	}
	if first := (&syntax.Lexer{Text: text}).Next(); first.Is("DO") {
		return p.inject(parameters, func(x *execution) (result, error) { return x.do(text[first.End:]) }), nil
	}
	makesView := current != nil && !current.ReadsView() && startsWith(text, "CREATE")
	if makesView {
		text = syntax.Unwrapped(text, mode)
	}
	statement, err := planner.Parse(ctx, text, mode)
	if err != nil {
		return nil, cmp.Or(misspelled(text), err)
	}
	switch s := statement.(type) {
	case *ast.Insert, *ast.Update, *ast.Delete, *ast.Load:
		return p.inject(parameters, func(x *execution) (_ result, err error) {
			// Lowering changes the tree, so one that is prepared is parsed anew.
			tree := statement
			if statement = nil; tree == nil {
				if tree, err = planner.Parse(x.ctx, text, mode); err != nil {
					return result{}, err
				}
			}
			return x.change(tree)
		}), nil
	case *ast.DDL:
		if s.ViewSpec != nil && makesView {
			if parameters > 0 {
				return nil, catalog.Invalid.Errorf("a view cannot have parameters")
			}
			return p.inject(0, func(x *execution) (result, error) { return x.createView(text, s) }), nil
		}
	case *ast.Call:
		if s.ProcName.Name.EqualString(executeProcedure) && len(s.Params) == 1 {
			return ast.InjectedStatement{Statement: &command{p, (*execution).execute}, Children: s.Params, Auth: noAuth()}, nil
		}
	case *ast.Explain:
		// A statement that is prepared is not parsed again when it runs.
		if current != nil && (parameters > 0 || startsWith(sqlCtx.Query(), "PREPARE")) {
			if err := current.Tx.RequireAdmin("preparing an EXPLAIN"); err != nil {
				return nil, err
			}
		} else if current != nil {
			current.Explain()
		}
		intend(ctx, session.Checking)
	case *ast.Show:
		if strings.EqualFold(s.Type, "processlist") {
			return p.inject(0, func(x *execution) (result, error) {
				return show(schema.Processes(), schema.ListProcesses(x.ctx)...), nil
			}), nil
		}
		intend(ctx, session.Listing)
		if _, where := splitWhere(s); where != nil {
			return p.inject(parameters, func(x *execution) (result, error) {
				tree, err := planner.Parse(x.ctx, text, mode) // anew, since planning changes it
				if err != nil {
					return result{}, err
				}
				return x.showWhere(text, tree)
			}), nil
		}
		if sqlCtx != nil {
			statement = diagnostics.Show(sqlCtx.Session, s)
		}
	case *ast.Prepare:
		escapePrepared(sqlCtx, s)
	case *ast.Kill:
		kill := func(x *execution) (result, error) { return x.kill(s.Connection) }
		return ast.InjectedStatement{Statement: &command{p, kill}, Children: ast.Exprs{s.ConnID}, Auth: noAuth()}, nil
	case *ast.Set:
		if err := checkSet(sqlCtx, s); err != nil {
			return nil, err
		} else if access := nextAccess(s); access != "" {
			return p.inject(0, func(x *execution) (result, error) {
				x.SetNextAccess(access)
				return done(), nil
			}), nil
		}
	case *ast.Commit, *ast.Rollback:
		if _, commit := s.(*ast.Commit); chains(sqlCtx, text) {
			return p.inject(0, func(x *execution) (result, error) { return done(), x.Chain(x.ctx, commit) }), nil
		}
	case *ast.LockTables:
		return p.inject(0, func(x *execution) (result, error) { return x.lockTables(s) }), nil
	case *ast.UnlockTables:
		return p.inject(0, func(x *execution) (result, error) { return done(), x.UnlockTables(x.ctx) }), nil
	case *ast.Flush:
		// There are no logs or caches to refresh.
		return p.inject(0, func(*execution) (result, error) { return done(), nil }), nil
	}
	if show, ok := statement.(*ast.Show); ok && strings.EqualFold(show.Type, "create view") {
		name := catalog.Name{Database: cmp.Or(show.Table.DbQualifier.String(), database), Name: show.Table.Name.String()}
		return p.inject(0, func(x *execution) (result, error) { return x.showView(name) }), nil
	}
	if !onlyReads(statement) {
		return nil, catalog.Unsupported.Errorf("Prism does not support '%.40s'", text)
	}
	return planner.Planner{Analyzer: p.Analyzer}.Mend(sqlCtx, statement), nil
}

// escapePrepared readies the text of a PREPARE, which may be in a variable, for ParseWithOptions.
func escapePrepared(ctx *sql.Context, s *ast.Prepare) {
	current := session.Of(ctx)
	if current == nil || !current.Mode().NoBackslashEscapes {
		return
	}
	if name, ok := strings.CutPrefix(s.Expr, "@"); ok {
		_, value, _ := ctx.GetUserVariable(ctx, name) // one that holds no text is for go-mysql-server to refuse
		if text, ok := value.(string); ok {
			s.Expr = text
		}
	}
	s.Expr = current.Mode().Escaped(s.Expr)
}

// onlyReads lists what go-mysql-server may run by itself: nothing that reaches
// a file, an account or a table's rows.
func onlyReads(statement ast.Statement) bool {
	switch s := statement.(type) {
	case ast.SelectStatement:
		into := s.GetInto()
		return into == nil || into.Outfile == "" && into.Dumpfile == ""
	case *ast.Explain:
		return onlyReads(s.Statement)
	case *ast.DDL:
		return s.ViewSpec != nil
	case *ast.Set, *ast.Show, *ast.Use, *ast.Begin, *ast.Commit, *ast.Rollback, *ast.ShowPrivileges,
		*ast.Savepoint, *ast.RollbackSavepoint, *ast.ReleaseSavepoint, *ast.Prepare, *ast.Execute, *ast.Deallocate:
		return true
	}
	return false
}

func noAuth() ast.AuthInformation { return ast.AuthInformation{AuthType: ast.AuthType_IGNORE} }

// inject makes a statement whose children are its parameters, so that
// go-mysql-server binds them.
func (p *Parser) inject(parameters int, run func(*execution) (result, error)) ast.Statement {
	s := ast.InjectedStatement{Statement: &command{p, run}, Auth: noAuth()}
	for i := range parameters {
		s.Children = append(s.Children, ast.NewValArg([]byte(":"+parameterName(i))))
	}
	return s
}

func parameterName(i int) string { return fmt.Sprint("v", i+1) }
