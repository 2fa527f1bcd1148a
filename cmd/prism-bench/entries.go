package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// The entries of a ledger are unlike the orders: they have a number for a key, quoted
// text of uneven length and in several scripts, times, and amounts with a sign.
const (
	entryFields = "entry BIGINT EXTERNAL ID, period CHAR(7), account VARCHAR(12), memo TEXT, amount DECIMAL(14,2), rate DOUBLE, booked DATE, seen DATETIME"
	entryNames  = "entry,period,account,memo,amount,rate,booked,seen"
	// entriesWithJSON selects them with some values of the rarer types.
	entriesWithJSON = `SELECT *, CONCAT('{"account": "', account, '", "lines": [', entry, ', ', amount, ']}') AS details,
		RIGHT(seen, 8) AS clock, IF(amount < 0, 'credit', 'debit') AS side FROM first`
)

// writeEntries writes entries.csv, the same rows as other people would save them, and in later.csv the same keys with one amount in ten changed.
func writeEntries(dir string, rows int) error {
	words := strings.Fields("Miete Büro invoice refund café 運賃 travel Q3 accrual payroll taxi München lease")
	plain, later, european := []byte(entryNames+"\n"), []byte(entryNames+"\n"), []byte(strings.ReplaceAll(entryNames, ",", ";")+"\r\n")
	random := seeded(3)
	for i, key := range random.Perm(rows) {
		memo := words[random.IntN(len(words))]
		for range random.IntN(6) {
			memo += ", " + words[random.IntN(len(words))]
		}
		seen := time.Date(2025, 1, 1, 0, 0, random.IntN(730*24*3600), 0, time.UTC)
		sign, cents, rate, account := []string{"", "-"}[random.IntN(2)], 100+random.IntN(9_999_900), random.IntN(10_000), 4000+random.IntN(900)
		line := func(text []byte, cents int) []byte {
			return fmt.Appendf(text, "%d,%s,A-%d,\"%s\",%s%d.%02d,1.%04d,%s,%s\n",
				7*key+1, seen.Format("2006-01"), account, memo, sign, cents/100, cents%100, rate, seen.Format(time.DateOnly), seen.Format(time.DateTime))
		}
		plain = line(plain, cents)
		if i%10 == 0 {
			later = line(later, cents+1)
		} else {
			later = line(later, cents)
		}
		european = fmt.Appendf(european, "%d;%s;A-%d;%s;%s%d,%02d;1,%04d;%s;%s\r\n",
			7*key+1, seen.Format("2006-01"), account, memo, sign, cents/100, cents%100, rate, seen.Format("02.01.2006"), seen.Format("02.01.2006 15:04:05"))
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	for name, text := range map[string][]byte{"entries.csv": plain, "later.csv": later, "european.csv": european, "utf16.csv": utf16} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return err
}
