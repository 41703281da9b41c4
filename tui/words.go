package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"panelwatch/engine/impact"
	"panelwatch/internal/words"
)

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 {
			b.WriteString(separator)
		}
		b.WriteString(part)
	}
	return b.String()
}

// clockTime writes a local time, with its date unless that is today.
func (v *view) clockTime(t time.Time) string {
	t = t.In(v.now.Location())
	if t.YearDay() == v.now.YearDay() && t.Year() == v.now.Year() {
		return t.Format(time.TimeOnly)
	}
	return t.Format("2 Jan 15:04")
}

// hitTime is by the wall clock for a live impact, else by the sample clock. A
// hit at the very start of a file is all that the file holds, so it goes by that name.
func (v *view) hitTime(hit *impact.Impact) string {
	switch {
	case !hit.At.IsZero():
		return v.clockTime(hit.At)
	case hit.TimeS < 0.05 && hit.File != "":
		return shortOrigin(hit.File)
	}
	return fmt.Sprintf("%.3f s", hit.TimeS)
}

// age says how long ago something happened on a live panel.
func (v *view) age(t time.Time) string {
	if t.IsZero() || v.Replay != nil {
		return ""
	}
	return words.Lasting(v.now.Sub(t)) + " ago"
}

// blow says how hard and where.
func blow(hit *impact.Impact) string {
	if hit.Position == nil {
		return joined(", ", words.Joules(hit.Energy), words.Place(nil))
	}
	return joined(" ", words.Joules(hit.Energy), "at "+words.Place(hit.Position))
}

// describe names an impact in one line.
func (v *view) describe(hit *impact.Impact) string {
	return fmt.Sprintf("%d, %s: %s  %s", hit.ID, v.hitTime(hit), classLook(hit.Class), blow(hit))
}
