package tui

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// figure writes a number to two significant digits, or whole if it has more.
func figure(v float64) string {
	size := math.Abs(v)
	switch {
	case size == 0:
		return "0"
	case !(size > 1e-6 && size < 1e7):
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
	return strconv.FormatFloat(v, 'f', max(1-int(math.Floor(math.Log10(size*1.005))), 0), 64)
}

// quantity writes a value with the prefix that suits it, such as 41 mV.
func quantity(v float64, unit string) string {
	prefixes, i := []string{"n", "µ", "m", "", "k", "M", "G"}, 3
	for ; math.Abs(v) >= 999.5 && i < len(prefixes)-1; i++ {
		v /= 1000
	}
	for ; v != 0 && math.Abs(v) < 0.9995 && i > 0; i-- {
		v *= 1000
	}
	return figure(v) + " " + prefixes[i] + unit
}

func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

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

// lasting writes a duration in its largest unit or two.
func lasting(d time.Duration) string {
	switch seconds := int(max(d, 0) / time.Second); {
	case seconds < 100:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	default:
		return fmt.Sprintf("%d days", seconds/(24*3600))
	}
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
	return lasting(v.now.Sub(t)) + " ago"
}

func joules(e *impact.Energy) string {
	switch {
	case e == nil:
		return ""
	case e.AtLeast:
		return "at least " + figure(e.NormalJ) + " J"
	}
	return figure(e.NormalJ) + " J"
}

// place writes a position, and the long half-axis of its 90% ellipse.
func place(e *panel.Estimate) string {
	if e == nil {
		return "not located"
	}
	major, _, _ := e.Ellipse90()
	return fmt.Sprintf("x %.0f, y %.0f mm (±%s)", e.XMM, e.YMM, figure(major))
}

// blow says how hard and where.
func blow(hit *impact.Impact) string {
	if hit.Position == nil {
		return joined(", ", joules(hit.Energy), place(nil))
	}
	return joined(" ", joules(hit.Energy), "at "+place(hit.Position))
}

// describe names an impact in one line.
func (v *view) describe(hit *impact.Impact) string {
	return fmt.Sprintf("%d, %s: %s  %s", hit.ID, v.hitTime(hit), classLook(hit.Class), blow(hit))
}

// cautions lists an impact's flags, but for those said elsewhere, and names each sensor that was left out.
func cautions(hit *impact.Impact, said ...impact.Flag) []string {
	var words []string
	for _, flag := range hit.Flags {
		if flag != impact.SensorLeftOut && !slices.Contains(said, flag) {
			words = append(words, string(flag))
		}
	}
	for _, s := range hit.Sensors {
		if s.LeftOut != "" {
			words = append(words, s.Name+" left out ("+string(s.LeftOut)+")")
		}
	}
	if len(hit.Swapped) > 0 {
		words = append(words, strings.Join(hit.Swapped, " and ")+" seem swapped")
	}
	return words
}
