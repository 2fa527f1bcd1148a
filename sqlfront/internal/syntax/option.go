package syntax

import "github.com/prism/prism/catalog"

// maxRetainDays is a century.
const maxRetainDays = 36_500

// storageOptions is the settings of MySQL's storage, which have no bearing here. Each takes a value.
var storageOptions = []string{
	"ENGINE", "ROW_FORMAT", "ENCRYPTION", "AUTOEXTEND_SIZE", "AVG_ROW_LENGTH", "CHECKSUM", "COMPRESSION", "DATA DIRECTORY", "INDEX DIRECTORY",
	"DELAY_KEY_WRITE", "ENGINE_ATTRIBUTE", "INSERT_METHOD", "KEY_BLOCK_SIZE", "MAX_ROWS", "MIN_ROWS", "PACK_KEYS", "PAGE_CHECKSUM",
	"SECONDARY_ENGINE", "SECONDARY_ENGINE_ATTRIBUTE", "STATS_AUTO_RECALC", "STATS_PERSISTENT", "STATS_SAMPLE_PAGES", "STORAGE",
	"TABLESPACE", "TRANSACTIONAL", "ALGORITHM", "LOCK",
}

func unchanged(*catalog.Table) error { return nil }

func displayName(name string) Edit {
	return func(t *catalog.Table) error {
		t.DisplayName = name
		return nil
	}
}

// tableOption returns nil if none comes next.
func (p *parser) tableOption() Edit {
	if edit := p.timeOption(); edit != nil {
		return edit
	}
	if edit := p.aboutOption(); edit != nil {
		return edit
	}
	switch p.either("DISPLAY NAME", "RETAIN", "COMMENT", "FIELD", "AUTO_INCREMENT") {
	case "AUTO_INCREMENT":
		return p.nextNumber()
	case "DISPLAY NAME":
		return displayName(p.string())
	case "RETAIN":
		days := p.size()
		if p.expect("DAYS", "DAY"); days > maxRetainDays {
			p.refuse(catalog.Syntax.Errorf("RETAIN is at most %d DAYS", maxRetainDays))
		}
		return func(t *catalog.Table) error {
			t.RetainDays = days
			return nil
		}
	case "COMMENT":
		p.accept("=")
		comment := p.string()
		return func(t *catalog.Table) error {
			t.Comment = comment
			return nil
		}
	case "FIELD": // as SHOW CREATE TABLE writes what MySQL's definition lacks
		return p.amendField(p.header())
	}
	if p.ignoredOption() || p.partitioning() {
		return unchanged
	}
	return nil
}

// ignoredOption passes one of storageOptions.
func (p *parser) ignoredOption() bool {
	saved := *p
	p.accept("DEFAULT")
	if p.either(storageOptions...) == "" {
		*p = saved
		return false
	}
	p.accept("=")
	if p.token.Kind == Quoted {
		p.next()
	} else {
		p.constant()
	}
	return true
}

// partitioning passes a clause that says how MySQL is to divide a table, which changes no answer.
// What would remove or move the rows of a partition is refused, since Prism does not know which those are.
func (p *parser) partitioning() bool {
	switch words := p.either("PARTITION BY", "ADD PARTITION (", "REMOVE PARTITIONING", "DROP PARTITION", "TRUNCATE PARTITION", "EXCHANGE PARTITION"); words {
	case "":
		return false
	case "PARTITION BY":
		p.sql("a way to partition", "AS", "SELECT", "WITH", "( SELECT")
	case "ADD PARTITION (":
		p.sql("a partition")
		p.expect(")")
	case "REMOVE PARTITIONING":
	default:
		p.refuse(catalog.Unsupported.Errorf("Prism keeps no partitions, so there is no %s; use DELETE with a WHERE", words))
	}
	return true
}
