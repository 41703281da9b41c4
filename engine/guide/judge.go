package guide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"panelwatch/engine/detect"
	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Objection returns why a hit will not serve for a step, with the remedy; empty
// if it will. The model is the one that analysed the hit.
func Objection(m *model.Model, step Step, hit *impact.Impact, c *wave.Capture) string {
	const faintest = 60 // times the noise, so that arrivals can be picked at a few percent of the peak
	harder, softer := "tap harder", "tap more lightly"
	if step.Drop != (Drop{}) {
		harder, softer = "use a higher drop", "use a lower drop"
	}
	// A gain that suits the whole plate must be allowed to clip right beside a sensor.
	beside := slices.MinFunc(m.Panel.Sensors, func(a, b panel.Sensor) int {
		return cmp.Compare(a.At().DistanceMM(step.At), b.At().DistanceMM(step.At))
	})
	clipped := sensorsWhere(hit, func(r impact.Reading) bool { return r.Clipped && r.Name != beside.Name })
	dead := sensorsWhere(hit, func(r impact.Reading) bool { return r.LeftOut == impact.Dead })
	noisy := sensorsWhere(hit, func(r impact.Reading) bool { return r.LeftOut == impact.Noisy })
	switch {
	case c.InRingDown:
		return "the panel was still ringing; wait a second, then try again"
	case c.CutShort:
		return "it was cut short by a bounce or a gap in the data; strike once, cleanly, with something hard"
	case signalOverNoise(hit, c) < faintest:
		return "it is too faint against the noise; " + harder
	case dead != "":
		return dead + " did not hear it; check the lead and the bond, or " + harder
	case noisy != "":
		return "noise drowned it on " + noisy + "; check the lead, shield and ground"
	case clipped != "":
		return "it clipped on " + clipped + "; " + softer + ", or lower the gain and start afresh"
	case hit.Has(impact.Rotated):
		return "the channels seem rotated; " + hit.Reason
	case len(hit.Swapped) == 2:
		return fmt.Sprintf("the leads of %s and %s seem swapped; check them against panel.toml", hit.Swapped[0], hit.Swapped[1])
	case hit.Position != nil && isElsewhere(m, *hit.Position, step.At):
		return fmt.Sprintf("it seems to be at x %.0f, y %.0f, %.0f mm from the mark; check the place, and the sensors' positions and order in panel.toml",
			hit.Position.XMM, hit.Position.YMM, hit.Position.DistanceMM(step.At))
	}
	return ""
}

// isElsewhere reports whether a hit lies further from its mark than the model's own error explains.
func isElsewhere(m *model.Model, heard panel.Estimate, mark panel.Point) bool {
	const chiSquared999 = 13.8
	diagonalMM, missMM := m.Panel.DiagonalMM(), heard.DistanceMM(mark)
	allowedMM := 0.1 * diagonalMM
	if m.ExpectedErrorMM > 0 {
		allowedMM = max(0.03*diagonalMM, 3*m.ExpectedErrorMM)
	}
	return missMM > allowedMM && (heard.Mahalanobis2(mark) > chiSquared999 || missMM > 2*allowedMM)
}

// IsBounce reports whether a hit is only the one before it landing again: soon
// after, softer and nearby.
func IsBounce(p *panel.Panel, before, hit *impact.Impact) bool {
	const withinS, softer = 1.0, 0.9
	if before == nil || before.File != hit.File || hit.TimeS < before.TimeS || hit.TimeS-before.TimeS > withinS {
		return false
	}
	near := hit.Position == nil || before.Position == nil ||
		hit.Position.DistanceMM(before.Position.Point) < 0.06*p.DiagonalMM()
	return hit.Has(impact.InRingDown) || near && typicalPeak(hit) < softer*typicalPeak(before)
}

func typicalPeak(hit *impact.Impact) float64 {
	var peaks []float64
	for _, reading := range hit.Sensors {
		peaks = append(peaks, reading.PeakVolts)
	}
	return dsp.Median(peaks)
}

func signalOverNoise(hit *impact.Impact, c *wave.Capture) float64 {
	noises := make([]float64, len(c.Volts))
	for j := range noises {
		noises[j] = detect.NoiseBefore(c, j)
	}
	return typicalPeak(hit) / dsp.Median(noises)
}

func sensorsWhere(hit *impact.Impact, is func(impact.Reading) bool) string {
	var names []string
	for _, reading := range hit.Sensors {
		if is(reading) {
			names = append(names, reading.Name)
		}
	}
	return strings.Join(names, ", ")
}
