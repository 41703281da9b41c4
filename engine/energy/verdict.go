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

// Assess judges a hit. usable has an entry for each sensor, and e, at and network may be nil.
func (e *Estimator) Assess(c *wave.Capture, at *panel.Estimate, usable []bool, network *impact.Classifier) Verdict {
	switch {
	case e == nil:
		return Verdict{Class: impact.Unknown, Reason: "energy uncalibrated"}
	case !slices.Contains(usable, true):
		return Verdict{Class: impact.Unknown, Reason: "no sensor gave a usable signal"}
	}
	est := e.estimate(c, at, usable)
	v := Verdict{Unfamiliar: est.unfamiliar}
	if e.Joules {
		v.Energy = est.published()
	}
	v.Class, v.Reason = e.decide(est, network)
	return v
}

const (
	farBeyond  = 2.0  // times the energy of the hardest class's references
	forceSigma = 0.15 // of log peak force, beyond what the energy's interval gives
)

// decide applies the safety rules to the class that the evidence favours.
func (e *Estimator) decide(est estimate, network *impact.Classifier) (impact.Class, string) {
	if !e.Classes() {
		return impact.Unknown, "no class limits are set"
	}
	if est.unfamiliar || network != nil && network.Unfamiliar {
		network = nil
	}
	class, reason := e.Scale.favoured(est.interval, network), ""
	if class.Severity() > e.Scale.class(math.Exp(est.logJ)).Severity() {
		reason = "near a limit, and the network reads it as " + string(class)
	}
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
	if doubt := e.doubt(est, network); doubt != "" {
		return impact.Unknown, doubt
	}
	return impact.Safe, ""
}

// doubt returns why a hit that was heard whole cannot be called Safe, or nothing if it can.
func (e *Estimator) doubt(est estimate, network *impact.Classifier) string {
	s := e.Scale
	onlyForce := s == Scale{Limits: panel.Limits{DangerN: s.DangerN}}
	switch {
	case s.DangerN > 0 && est.peakN == 0:
		return "the force limit needs references of known mass"
	case s.DangerN > 0 && est.peakN*math.Exp(math.Hypot(est.above/2, z95*forceSigma)) >= s.DangerN:
		return "the peak force may be over its limit"
	case onlyForce:
	case s.SafeJ == 0:
		return "no reference or limit says what is safe"
	case s.class(math.Exp(est.logJ)) == impact.Unknown:
		return "harder than the safe references"
	case math.Exp(est.logJ+est.above) >= s.SafeJ && est.unfamiliar:
		return "unlike the references, and it may be over the limit"
	case math.Exp(est.logJ+est.above) >= s.SafeJ:
		return "it may be over the limit"
	}
	if network != nil && network.Probabilities[impact.Danger] > 0.9 {
		return "the network reads it as danger"
	}
	return ""
}

// favoured returns the class of the estimate. Where its interval reaches into
// other classes, the network has a say among those.
func (s Scale) favoured(i interval, network *impact.Classifier) impact.Class {
	best := s.class(math.Exp(i.logJ))
	if network == nil || best == impact.Unknown {
		return best
	}
	over := func(limitJ, otherwise float64) float64 {
		if limitJ == 0 {
			return otherwise
		}
		gap, reach := math.Log(limitJ)-i.logJ, i.above
		if gap < 0 {
			reach = i.below
		}
		return distuv.UnitNormal.Survival(z95 * gap / reach)
	}
	danger := over(s.DangerJ, 0)
	warning := over(s.WarningJ, danger) - danger
	const leastShare, networkDoubt = 0.025, 0.1
	var most float64
	for n, share := range []float64{1 - warning - danger, warning, danger} {
		class := impact.Graded[n]
		if score := share * (network.Probabilities[class] + networkDoubt); share > leastShare && score > most {
			best, most = class, score
		}
	}
	// The network may tip a hit between Warning and Danger, but never talks one down to Safe.
	if estimated := s.class(math.Exp(i.logJ)); best == impact.Safe {
		return estimated
	}
	return best
}
