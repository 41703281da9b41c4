package energy

import (
	"fmt"
	"strings"

	"panelwatch/engine/panel"
)

// Summary says what was learnt, and what the references lack for the panel's limits, a line a fact. e may be nil.
func (e *Estimator) Summary() (lines []string) {
	if e == nil {
		return []string{`uncalibrated, so every hit is "unknown"; give references an energy_j or a class`}
	}
	say := func(when bool, line string) {
		if when {
			lines = append(lines, line)
		}
	}
	set, limits := e.Panel.Limits, e.Scale.describe()
	say(e.Joules, fmt.Sprintf("expect %.0f%% off for impactors like the references', measured at places left out", 100*e.MedianError))
	say(e.Joules && limits != "", limits)
	say(e.Joules && limits != "" && set == panel.Limits{}, "these part the references' classes, and are not damage limits")
	say(!e.Joules, "classes only; give references an energy_j to get joules")
	say(!e.Classes(), "no hit can be classed; set [limits] in the panel file, or give references a class")
	say(!e.Joules && (set.WarningJ > 0 || set.DangerJ > 0), "the panel's limits in joules cannot be applied, so no hit will be called safe")
	say(set.DangerN > 0 && e.ModalMassKG == 0, "the force limit needs references with energy_j and mass_kg, so no hit will be called safe")
	say(e.Crowded && e.Scale.SafeJ > 0, `the hardest safe references are too near the limit, so hits like them will be "unknown"`)
	say(e.OddClass != "", "the classes overlap in energy, where the harsher holds; check the class of "+e.OddClass)
	for _, name := range e.Disagreeing {
		lines = append(lines, name+" is far louder or quieter than its label, and was left out")
	}
	return lines
}

func (s Scale) describe() string {
	var parts []string
	for _, bound := range []struct {
		format string
		value  float64
	}{
		{"safe below %.3g J", s.SafeJ}, {"warning from %.3g J", s.WarningJ},
		{"danger from %.3g J", s.DangerJ}, {"danger from %.0f N", s.DangerN},
	} {
		if bound.value > 0 {
			parts = append(parts, fmt.Sprintf(bound.format, bound.value))
		}
	}
	return strings.Join(parts, ", ")
}
