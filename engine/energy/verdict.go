package energy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Verdict is the product's answer to how hard a hit was.
type Verdict struct {
	Energy     *impact.Energy // nil without references of known energy
	Class      impact.Class
	Reason     string // why the class is Unknown, raised, or may be too low
	Unfamiliar bool   // the impactor is unlike the references'
}

// Classes reports whether there are limits to class hits by. e may be nil.
func (e *Estimator) Classes() bool { return e != nil && e.Scale != Scale{} }

// Limits returns the limits in force, where they are in joules and newtons. e may be nil.
func (e *Estimator) Limits() panel.Limits {
	if e == nil || !e.Joules {
		return panel.Limits{}
	}
	return e.Scale.Limits
}

// Assess judges a hit. usable has an entry for each sensor; e, at and network may be nil.
func (e *Estimator) Assess(c *wave.Capture, at *panel.Estimate, usable []bool, network *impact.Classifier) Verdict {
	switch {
	case e == nil:
		return Verdict{Class: impact.Unknown, Reason: "energy uncalibrated"}
	case !slices.Contains(usable, true):
		return Verdict{Class: impact.Unknown, Reason: "no sensor gave a usable signal"}
	}
	est := e.estimate(c, at, usable)
	if _, _, high := est.joules(); !(high < math.MaxFloat32) {
		return Verdict{Class: impact.Unknown, Reason: "too little of the hit was heard"}
	}
	v := Verdict{Unfamiliar: est.unfamiliar}
	if e.Joules {
		v.Energy = est.published()
	}
	v.Class, v.Reason = e.decide(est, network)
	return v
}

const (
	farBeyond  = 2.0  // times the energy of the hardest class's references
	forceSigma = 0.35 // of log peak force, beyond what the energy's interval gives
)

// decide applies the safety rules to the class that the evidence favours.
func (e *Estimator) decide(est estimate, network *impact.Classifier) (impact.Class, string) {
	if !e.Classes() {
		return impact.Unknown, "no class limits are set"
	}
	if network != nil && (network.Unfamiliar || est.unfamiliar) {
		network = nil
	}
	class, reason := e.Scale.favoured(est.interval, network)
	// Clipping caps loudness, so a clipped hit need only match the references.
	beyond := est.loudness > e.HardestLoud+math.Log(farBeyond) || est.hidden != "" && est.loudness > e.HardestLoud
	switch dangerN := e.Scale.DangerN; {
	case class == impact.Danger:
		return class, reason
	case dangerN > 0 && est.peakN >= dangerN:
		return impact.Danger, "the peak force is over its limit"
	case beyond && e.Hardest.Severity() > class.Severity():
		return e.Hardest, "louder than the hardest references"
	case est.hidden != "":
		if class == impact.Safe {
			class = impact.Unknown
		}
		return class, est.hidden + ", so it may have been harder"
	case class == impact.Warning:
		return class, reason
	}
	if doubt := e.Scale.doubt(est, network); doubt != "" {
		return impact.Unknown, doubt
	}
	return impact.Safe, ""
}

// doubt returns why a hit that was heard whole cannot be called Safe, or nothing if it can.
func (s Scale) doubt(est estimate, network *impact.Classifier) string {
	_, joules, high := est.joules()
	switch {
	case !est.located:
		return "not located, and a hit on a support is hardly heard"
	case s.DangerN > 0 && est.peakN == 0:
		return "the force limit needs references of known mass"
	case s.DangerN > 0 && est.peakN*math.Exp(math.Hypot(est.above/2, z95*forceSigma)) >= s.DangerN:
		return "the peak force may be over its limit"
	case network != nil && network.Probabilities[impact.Danger] > 0.9:
		return "the network reads it as danger"
	case s == Scale{Limits: panel.Limits{DangerN: s.DangerN}}: // the force is the only limit
	case s.SafeJ == 0:
		return "no reference or limit says what is safe"
	case s.class(joules) == impact.Unknown:
		return "harder than the safe references"
	case high >= s.SafeJ && est.unfamiliar:
		return "unlike the references, and it may be over the limit"
	case high >= s.SafeJ:
		return "it may be over the limit"
	}
	return ""
}

// favoured returns the class of the estimate, or Unknown if it could be any.
// The network may raise it, to a class that the interval reaches, and then there is a reason.
func (s Scale) favoured(i interval, network *impact.Classifier) (impact.Class, string) {
	low, joules, high := i.joules()
	estimated := s.class(joules)
	if network == nil {
		if s.WarningJ > 0 && low < s.SafeJ/2 && s.class(high) == impact.Danger {
			return impact.Unknown, ""
		}
		return estimated, ""
	}
	// over returns the probability that the energy is over a limit.
	over := func(limitJ, unset float64) float64 {
		if limitJ == 0 {
			return unset
		}
		gap, reach := math.Log(limitJ/joules), i.above
		if gap < 0 {
			reach = i.below
		}
		return distuv.UnitNormal.Survival(z95 * gap / reach)
	}
	const leastShare, networkDoubt = 0.025, 0.1
	danger := over(s.DangerJ, 0)
	warning := over(s.WarningJ, danger) - danger
	best, most := estimated, 0.0
	for n, share := range []float64{1 - warning - danger, warning, danger} {
		class := impact.Graded[n]
		if score := share * (network.Probabilities[class] + networkDoubt); share > leastShare && score > most {
			best, most = class, score
		}
	}
	if best.Severity() > estimated.Severity() {
		return best, "near a limit, and the network reads it as " + string(best)
	}
	return estimated, ""
}
