// Package report sets a journal out as one HTML file for an inspector: it
// needs nothing else, runs no script, and prints on A4 or Letter.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/impact"
	"panelwatch/internal/journal"
	"panelwatch/internal/plain"
	"panelwatch/internal/words"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed figures.html
	figuresHTML string
	//go:embed page.css
	pageCSS string
)

// Write writes the report as of a moment, with times in that moment's zone.
// However long the journal, the page stays short: lists keep to the worst and
// the latest, and say how many they leave out.
func Write(ctx context.Context, out io.Writer, from *journal.Reader, now time.Time, version string) error {
	_, offset := now.Zone()
	now = now.In(time.FixedZone("", offset)) // one offset throughout, across a change to summer time
	p, err := gather(ctx, from, now)
	if err != nil {
		return err
	}
	p.Version = version
	t, err := template.New("page").Funcs(template.FuncMap{
		"css":     func() template.CSS { return template.CSS(pageCSS) },
		"text":    plain.Line,
		"figure":  words.Figure,
		"counted": words.Counted[int],
		"lasting": words.Lasting,
		"joules":  words.Joules,
		"place":   words.Place,
		"upper":   func(class impact.Class) string { return strings.ToUpper(string(class)) },
		"when":    func(t time.Time) string { return t.In(now.Location()).Format(time.DateTime) },
		"cautions": func(hit *impact.Impact) string {
			cautions := words.Cautions(hit)
			if hit.Reason != "" && !slices.Contains(cautions, hit.Reason) {
				cautions = append([]string{hit.Reason}, cautions...)
			}
			return plain.Line(strings.Join(cautions, "; "))
		},
	}).Parse(pageHTML + figuresHTML)
	if err != nil {
		return err
	}
	return cmp.Or(t.Execute(out, p), ctx.Err())
}
