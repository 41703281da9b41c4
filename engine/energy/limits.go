package energy

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Scale turns energies into classes. Zero means that a bound is not set.
type Scale struct {
	panel.Limits
	SafeJ float64 // only a blow surely below this is Safe; from here to the next limit it is Unknown
}

// safeReach is how far above the hardest Safe reference a blow may still be
// called Safe, however much harder the next class's references were.
const safeReach = 2

// newScale takes each limit from the panel if it is set there, and otherwise
// halfway, by ratio, between the labels of neighbouring classes.
func newScale(set panel.Limits, labels []impact.Label) Scale {
	labels = slices.DeleteFunc(slices.Clone(labels), func(l impact.Label) bool {
		return l.EnergyJ == 0 || !slices.Contains(impact.Graded, l.Class)
	})
	// between returns the hardest label below a class, and the limit that parts the two.
	between := func(class impact.Class) (below, limit float64) {
		lightest, present := math.Inf(1), false
		for _, l := range labels {
			if l.Class.Severity() >= class.Severity() {
				lightest, present = min(lightest, l.NormalJ()), present || l.Class == class
			}
		}
		// Where classes overlap the harsher holds, so that one mistyped class cannot raise a limit.
		for _, l := range labels {
			if l.NormalJ() < lightest {
				below = max(below, l.NormalJ())
			}
		}
		if !present {
			return below, 0
		}
		return below, min(math.Sqrt(cmp.Or(below, lightest/2)*lightest), lightest)
	}
	hardestSafeJ, warningJ := between(impact.Warning)
	_, dangerJ := between(impact.Danger)

	s := Scale{Limits: set}
	if set.DangerJ == 0 && dangerJ > set.WarningJ {
		s.DangerJ = dangerJ
	}
	if set.WarningJ == 0 && (s.DangerJ == 0 || warningJ < s.DangerJ) {
		s.WarningJ = warningJ
	}
	switch lowest := cmp.Or(s.WarningJ, s.DangerJ); lowest {
	case 0:
		s.SafeJ = hardestSafeJ
	case set.WarningJ, set.DangerJ:
		s.SafeJ = lowest
	default:
		s.SafeJ = min(lowest, safeReach*hardestSafeJ)
	}
	return s
}

// oddestClass names the reference whose class is at odds with the most others, given their energies.
func oddestClass(samples []sample) (name string) {
	joules := map[impact.Class][]float64{}
	for _, s := range samples {
		if slices.Contains(impact.Graded, s.label.Class) {
			joules[s.label.Class] = append(joules[s.label.Class], s.joules)
		}
	}
	most := 0
	for _, s := range samples {
		count := 0
		for class, others := range joules {
			harsher := class.Severity() - s.label.Class.Severity()
			count += floats.Count(func(other float64) bool { return harsher > 0 && other <= s.joules || harsher < 0 && other >= s.joules }, others)
		}
		if joules[s.label.Class] != nil && count > most {
			name, most = s.name, count
		}
	}
	return name
}

func (s Scale) class(joules float64) impact.Class {
	switch {
	case s.DangerJ > 0 && joules >= s.DangerJ:
		return impact.Danger
	case s.WarningJ > 0 && joules >= s.WarningJ:
		return impact.Warning
	case joules < s.SafeJ:
		return impact.Safe
	}
	return impact.Unknown
}

// Label returns the references with the classes that the limits give them, so
// that a network learns the same limits. A panel's own limits overrule the
// references' classes; otherwise only missing classes are filled in.
func Label(p *panel.Panel, references []impact.Reference) []impact.Reference {
	var labels []impact.Label
	for _, r := range references {
		labels = append(labels, r.Label)
	}
	scale, overrule := newScale(p.Limits, labels), p.Limits.WarningJ > 0 || p.Limits.DangerJ > 0
	references = slices.Clone(references)
	for i, r := range references {
		if class := scale.class(r.NormalJ()); r.EnergyJ > 0 && class != impact.Unknown && (overrule || r.Class == "") {
			references[i].Class = class
		}
	}
	return references
}
