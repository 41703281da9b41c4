// Package words puts figures and impacts into words, the same on screen as on paper.
package words

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Figure writes a number to two significant digits, or whole if it has more.
func Figure(v float64) string {
	size := math.Abs(v)
	switch {
	case size == 0:
		return "0"
	case !(size > 1e-6 && size < 1e7):
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
	return strconv.FormatFloat(v, 'f', max(1-int(math.Floor(math.Log10(size*1.005))), 0), 64)
}

// Quantity writes a value with the prefix that suits it, such as 41 mV.
func Quantity(v float64, unit string) string {
	v, prefix := prefixed(v, 999.5)
	return Figure(v) + " " + prefix + unit
}

// Precisely is Quantity to six digits, which a rate such as 39.9923 kS/s needs.
func Precisely(v float64, unit string) string {
	prefix := ""
	if unit != "s" || v < 1 { // nobody counts in kiloseconds
		v, prefix = prefixed(v, 999.9995)
	}
	return fmt.Sprintf("%.6g %s%s", v, prefix, unit)
}

// prefixed scales a value by thousands to just below the size that would be written as 1000.
func prefixed(v, thousand float64) (scaled float64, prefix string) {
	prefixes, i := []string{"n", "µ", "m", "", "k", "M", "G"}, 3
	for ; math.Abs(v) >= thousand && i < len(prefixes)-1; i++ {
		v /= 1000
	}
	for ; v != 0 && math.Abs(v) < thousand/1000 && i > 0; i-- {
		v *= 1000
	}
	return v, prefixes[i]
}

// RoundStep returns the least of 1, 2, 5, 10, 20… (or 0.5, 0.2…) that is at least v, for the ticks of an axis.
func RoundStep(v float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(v)))
	for _, step := range []float64{1, 2, 5} {
		if step*decade >= v {
			return step * decade
		}
	}
	return 10 * decade
}

// Counted writes a count and its noun, plural if need be.
func Counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// Lasting writes a duration in its largest unit or two.
func Lasting(d time.Duration) string {
	switch seconds := int(max(d, 0) / time.Second); {
	case d > 0 && seconds == 0:
		return "<1 s"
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

// Joules writes an energy, or nothing if it is not known.
func Joules(e *impact.Energy) string {
	switch {
	case e == nil:
		return ""
	case e.AtLeast:
		return "at least " + Figure(e.NormalJ) + " J"
	}
	return Figure(e.NormalJ) + " J"
}

// Place writes a position, and the long half-axis of its 90% ellipse.
func Place(e *panel.Estimate) string {
	if e == nil {
		return "not located"
	}
	major, _, _ := e.Ellipse90()
	return fmt.Sprintf("x %.0f, y %.0f mm (±%s)", e.XMM, e.YMM, Figure(major))
}

// Cautions lists an impact's flags, but for those said elsewhere, and names each sensor that was left out.
func Cautions(hit *impact.Impact, said ...impact.Flag) []string {
	var words []string
	for _, flag := range hit.Flags {
		// With joules but no limits, the reason says what is lacking.
		unclassed := flag == impact.EnergyUncalibrated && hit.Energy != nil
		if flag != impact.SensorLeftOut && !unclassed && !slices.Contains(said, flag) {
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
