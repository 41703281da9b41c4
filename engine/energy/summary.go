package energy

import (
	"fmt"
	"strings"

	"panelwatch/engine/panel"
)

// Summary says what was learnt, and what the references lack for the panel's limits, a line a fact. e may be nil.
func (e *Estimator) Summary(p *panel.Panel) []string {
	if e == nil {
		return []string{"Energy: uncalibrated, so every hit is \"unknown\". Give the references an energy_j or a class."}
	}
	lines := []string{fmt.Sprintf("Energy: typically within %.0f%% at places left out, for impactors like the references'.", 100*e.MedianError)}
	if !e.Joules {
		lines[0] = "Energy: classes only. Give the references an energy_j to get joules."
		if p.Limits.WarningJ > 0 || p.Limits.DangerJ > 0 {
			lines = append(lines, "The panel's limits in joules cannot be applied, so no hit will be called safe.")
		}
	}
	var limits []string
	for _, l := range []struct {
		format string
		value  float64
	}{{"safe below %.3g J", e.Scale.SafeJ}, {"warning from %.3g J", e.Scale.WarningJ}, {"danger from %.3g J", e.Scale.DangerJ}, {"danger from %.4g N", e.Scale.DangerN}} {
		if l.value > 0 && e.Joules {
			limits = append(limits, fmt.Sprintf(l.format, l.value))
		}
	}
	switch {
	case !e.Classes():
		lines = append(lines, "No hit can be classed. Set [limits] in the panel file, or give the references a class.")
	case len(limits) > 0 && p.Limits == panel.Limits{}:
		lines = append(lines, "Classes: "+strings.Join(limits, ", ")+". These part the references' classes, and are not damage limits.")
	case len(limits) > 0:
		lines = append(lines, "Classes: "+strings.Join(limits, ", ")+".")
	}
	if e.Scale.DangerN > 0 && e.ModalMassKG == 0 {
		lines = append(lines, "The force limit cannot be checked, so no hit will be called safe. Give the references an energy_j and a mass_kg.")
	}
	for _, name := range e.Disagreeing {
		lines = append(lines, name+" is far louder or quieter than its label, and was left out of the energy fit.")
	}
	return lines
}
