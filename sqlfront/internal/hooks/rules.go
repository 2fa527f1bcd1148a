package hooks

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/budget"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
	"github.com/prism/prism/sqlfront/internal/origin"
	"github.com/prism/prism/sqlfront/internal/pushdown"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
)

// editRules finds go-mysql-server's rules by their names, since their ids are private.
func editRules(a *analyzer.Analyzer, memory budget.Pool) error {
	for _, name := range []string{
		"validateGroupBy",        // package rewrite has its own
		"hoistOutOfScopeFilters", // loses conditions of a subquery in the select list
		"unnestInSubqueries",     // fails on a subquery that is pushed down
	} {
		if err := replace(a, name, func(analyzer.Rule) []analyzer.Rule { return nil }); err != nil {
			return err
		}
	}
	if err := replace(a, "simplifyFilters", unlessRandom); err != nil {
		return err
	}
	for _, added := range []struct {
		after string
		rule  rule
	}{
		{"applyDefaultSelectLimit", mendAndPush(functions.New())}, // the plan is still as it was bound, but for sql_select_limit
		{"applyDefaultSelectLimit", noteOrigins},                  // which so comes before that one
		{"applyDefaultSelectLimit", hideKeys},
		{"applyDefaultSelectLimit", spareSorts},
		{"pushNotFilters", bundleConditions},
		{"pushNotFilters", guardExists},
		{"pushNotFilters", currenciesLast},
		{"pushNotFilters", keyJoins}, // which therefore runs first of the four
		{"optimizeJoins", hashJoins},
	} {
		both := func(stock analyzer.Rule) []analyzer.Rule { return []analyzer.Rule{stock, added.rule.forAnalyzer()} }
		if err := replace(a, added.after, both); err != nil {
			return err
		}
	}
	for before, check := range map[string]rule{"engineOverrides": checkSize, "optimizeJoins": checkJoins} {
		both := func(stock analyzer.Rule) []analyzer.Rule { return []analyzer.Rule{check.forAnalyzer(), stock} }
		if err := replace(a, before, both); err != nil {
			return err
		}
	}
	last := a.Batches[len(a.Batches)-1]
	last.Rules = append(slices.Clip(last.Rules), meter(memory).forAnalyzer())
	for _, b := range a.Batches {
		b.Rules = slices.Clone(b.Rules)
		for i := range b.Rules {
			b.Rules[i].Apply = interruptible(b.Rules[i].Apply)
		}
	}
	return nil
}

// replace puts other rules in the place of one, in each batch that has it.
func replace(a *analyzer.Analyzer, name string, with func(analyzer.Rule) []analyzer.Rule) error {
	found := false
	for _, b := range a.Batches {
		if i := slices.IndexFunc(b.Rules, func(r analyzer.Rule) bool { return r.Id.String() == name }); i >= 0 {
			b.Rules = slices.Concat(b.Rules[:i], with(b.Rules[i]), b.Rules[i+1:]) // a copy, since analyzers share the stock lists
			found = true
		}
	}
	if !found {
		return catalog.Internal.Errorf("this version of go-mysql-server has no analyzer rule %s", name)
	}
	return nil
}

func mendAndPush(provider *functions.Provider) rule {
	return func(s step) (sql.Node, transform.TreeIdentity, error) {
		// A subquery comes by again on its own, after its statement.
		if !s.scope.IsEmpty() || s.scope.RecursionDepth() > 0 || !s.node.Resolved() {
			return s.unchanged()
		}
		rewrite.Flags(s.node, s.flags)
		schema.NarrowDescriptions(s.ctx, s.node)
		n, err := rewrite.Plan(s.ctx, provider, s.node)
		if err == nil {
			n, err = pushdown.Push(s.ctx, n)
		}
		if err == nil {
			err = rewrite.CheckIns(n)
		}
		return n, transform.NewTree, err
	}
}

func noteOrigins(s step) (sql.Node, transform.TreeIdentity, error) {
	if current := session.Of(s.ctx); current != nil && s.isStatement() {
		current.Origins = origin.Of(s.ctx, s.node)
	}
	return s.unchanged()
}

func guardExists(s step) (sql.Node, transform.TreeIdentity, error) {
	return rewrite.GuardExists(s.ctx, s.node)
}

func hideKeys(s step) (sql.Node, transform.TreeIdentity, error) {
	schema.HideKeys(s.ctx, s.node)
	return s.unchanged()
}

func spareSorts(s step) (sql.Node, transform.TreeIdentity, error) {
	return schema.SpareSorts(s.ctx, s.node)
}

func keyJoins(s step) (sql.Node, transform.TreeIdentity, error) {
	if !s.scope.IsEmpty() {
		return s.unchanged()
	}
	return rewrite.KeyJoins(s.ctx, s.node)
}

func hashJoins(s step) (sql.Node, transform.TreeIdentity, error) {
	if !s.scope.IsEmpty() {
		return s.unchanged()
	}
	return rewrite.HashJoins(s.ctx, s.node)
}

func currenciesLast(s step) (sql.Node, transform.TreeIdentity, error) {
	return rewrite.CurrenciesLast(s.ctx, s.node)
}

func meter(memory budget.Pool) rule {
	return func(s step) (sql.Node, transform.TreeIdentity, error) {
		if !s.isStatement() {
			return s.unchanged()
		}
		return budget.Meter(s.ctx, s.node, memory)
	}
}

// A step is what an analyzer gives a rule.
type step struct {
	ctx      *sql.Context
	analyzer *analyzer.Analyzer
	node     sql.Node
	scope    *plan.Scope
	selects  analyzer.RuleSelector
	flags    *sql.QueryFlags
}

func (s step) unchanged() (sql.Node, transform.TreeIdentity, error) {
	return s.node, transform.SameTree, nil
}

// isStatement tells the analysis of a statement from that of a subquery or a
// side of a union, each of which skips some rules.
func (s step) isStatement() bool {
	return !slices.ContainsFunc(s.analyzer.Batches, func(b *analyzer.Batch) bool {
		return slices.ContainsFunc(b.Rules, func(r analyzer.Rule) bool { return !s.selects(r.Id) })
	})
}

type rule func(step) (sql.Node, transform.TreeIdentity, error)

// ruleID is clear of go-mysql-server's own.
const ruleID analyzer.RuleId = 1 << 10

func (r rule) forAnalyzer() analyzer.Rule {
	return analyzer.Rule{Id: ruleID, Apply: func(
		ctx *sql.Context, a *analyzer.Analyzer, n sql.Node, scope *plan.Scope, selects analyzer.RuleSelector, flags *sql.QueryFlags,
	) (sql.Node, transform.TreeIdentity, error) {
		return r(step{ctx, a, n, scope, selects, flags})
	}}
}
