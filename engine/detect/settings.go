package detect

import (
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Settings is what the references say about hits on a panel. The zero value
// leaves the trigger to set itself from the noise alone.
type Settings struct {
	HitVolts [bandCount]float64 // what a light reference brings to two sensors, in each band
	KeepS    float64            // how much to keep after a trigger; 0 for the classifier's window
	WholeS   float64            // a capture with less than this after its trigger is cut short
}

// Shares of HitVolts.
const (
	surelyHit = 0.25
	leastBend = 0.005 // that is a blow: about a sixtieth of a light reference's peak
)

// negligible is the share of HitVolts that never triggers. A soft blow brings
// far less than a sharp one of the same energy.
var negligible = [bandCount]float32{sharp: 0.02, soft: 0.003}

const (
	untrustedBend = 8 // times the least bend, while the vibration is not yet known
	releaseOfBend = 0.1
)

func (s Settings) keepS() float64 {
	if s.KeepS > 0 {
		return s.KeepS
	}
	return classifierS
}

// Learn returns the settings that suit some recordings of one hit each.
func Learn(p *panel.Panel, references []wave.Recording) Settings {
	var hitVolts [bandCount][]float64
	var lengthsS, ringsS []float64
	for _, recording := range references {
		capture := Strongest(Captures(p, Settings{}, recording))
		if capture == nil {
			continue
		}
		for kind := range hitVolts {
			b := newBand(kind, recording.RateHz, recording.Channels)
			b.measure(recording.Volts, int(capture.Start), int(capture.Start)+capture.Len())
			hitVolts[kind] = append(hitVolts[kind], float64(b.ranked(1)))
		}
		lengthsS = append(lengthsS, float64(capture.Len()-capture.Trigger)/capture.RateHz)
		ringsS = append(ringsS, ringS(capture))
	}
	var s Settings
	if len(lengthsS) == 0 {
		return s
	}
	for kind := range hitVolts {
		s.HitVolts[kind] = dsp.Quantile(hitVolts[kind], 0.1)
	}
	// Only acoustic emission dies away this fast. A blow's contact alone may outlast its references.
	const emissionS = 1e-3
	if ring := dsp.Quantile(ringsS, 0.9); ring < emissionS && dsp.Quantile(ringsS, 0.5) < dsp.Quantile(lengthsS, 0.5)*0.75 {
		s.KeepS = max(8*ring, 2*emissionS)
	}
	s.WholeS = 0.75 * min(dsp.Quantile(lengthsS, 0.1), s.keepS())
	return s
}

// Strongest returns the capture with the most signal, or nil if there is none.
func Strongest(captures []*wave.Capture) (strongest *wave.Capture) {
	if len(captures) == 1 {
		return captures[0]
	}
	most := -1.0
	for _, capture := range captures {
		if sums := runningSquares(capture); sums[len(sums)-1] > most {
			strongest, most = capture, sums[len(sums)-1]
		}
	}
	return strongest
}

// ringS returns the time from the trigger that holds nine tenths of a capture's signal.
func ringS(c *wave.Capture) float64 {
	sums := runningSquares(c)
	index, _ := slices.BinarySearch(sums, 0.9*sums[len(sums)-1])
	return float64(index) / c.RateHz
}

// runningSquares sums the squares of all channels, from the trigger up to each sample.
func runningSquares(c *wave.Capture) []float64 {
	sums := make([]float64, c.Len()-c.Trigger)
	for _, row := range c.Volts {
		for i, v := range row[c.Trigger:] {
			sums[i] += float64(v * v)
		}
	}
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}
