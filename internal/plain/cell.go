package plain

import "strings"

// Cell returns text that a spreadsheet will not take for a formula, even one
// that splits a CSV at semicolons, as much of Europe's do.
func Cell(text string) string {
	parts := strings.Split(Line(text), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
