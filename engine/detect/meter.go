package detect

import (
	"math"

	"panelwatch/engine/wave"
)

// noiseGain is what a second difference does to the variance of plain noise: 1+4+1.
const noiseGain = 6

// Level is what one channel did over a period.
type Level struct {
	PeakVolts    float32 // the largest swing in either band
	IdleCells    int     // how many times the channel was sampled between hits; the rest needs some
	NoiseVolts   float64 // RMS of plain noise that would fill the sharp band as much
	TriggerVolts float64 // the smallest sudden swing that triggers
	StepVolts    float64 // the converter's resolution, as far as the samples show it
	Railed       float64 // the share of idle samples at the converter's limit
	Deaf         bool    // noise has raised the trigger level above a light reference hit
}

// meter gathers Levels from one frame of each cell, which costs next to nothing.
type meter struct {
	peak    []float32
	squares []float64
	railed  []int
	idle    int
}

func newMeter(channels int) meter {
	return meter{peak: make([]float32, channels), squares: make([]float64, channels), railed: make([]int, channels)}
}

// meterPeaks takes in the stretch last measured.
func (d *Detector) meterPeaks() {
	for channel, peak := range d.meter.peak {
		// A second difference swings up to four times as far as its input, and about twice on a hit.
		d.meter.peak[channel] = max(peak, d.bands[sharp].peak[channel]/2, d.bands[soft].peak[channel]/2)
	}
}

// meterCell takes in the last frame of an idle cell.
func (d *Detector) meterCell(end int) {
	m, b := &d.meter, d.bands[sharp]
	if end <= b.span() {
		return
	}
	m.idle++
	for channel := range m.squares {
		i := (end-1)*b.channels + channel
		swing := float64(b.at(d.volts, i))
		m.squares[channel] += swing * swing
		if abs(d.volts[i]) >= d.clipVolts(channel) {
			m.railed[channel]++
		}
	}
}

// ReadLevels fills in each channel's level since the last call.
func (d *Detector) ReadLevels(levels []Level) {
	m := &d.meter
	cells := float64(max(m.idle, 1))
	for channel := range levels {
		levels[channel] = Level{
			PeakVolts:    m.peak[channel],
			IdleCells:    m.idle,
			NoiseVolts:   math.Sqrt(m.squares[channel] / cells / noiseGain),
			TriggerVolts: float64(overLevel * d.bands[sharp].idle[channel]),
			StepVolts:    float64(d.steps[channel]),
			Railed:       float64(m.railed[channel]) / cells,
			Deaf:         d.isDeaf(channel),
		}
	}
	clear(m.peak)
	clear(m.squares)
	clear(m.railed)
	m.idle = 0
}

// isDeaf reports whether a channel would miss a light hit in every band.
func (d *Detector) isDeaf(channel int) bool {
	for _, b := range d.bands {
		if b.seeded && overLevel*b.idle[channel] < b.light {
			return false
		}
	}
	return d.bands[sharp].seeded
}

// NoiseBefore returns a channel's noise ahead of a hit, measured as in Level.
// It is NaN if too little precedes the hit.
func NoiseBefore(c *wave.Capture, channel int) float64 {
	b, quiet := newBand(sharp, c.RateHz, 1), c.Volts[channel][:c.Trigger*2/3]
	if len(quiet)-b.span() < minFrames/4 {
		return math.NaN()
	}
	var squares float64
	for i := b.span(); i < len(quiet); i++ {
		swing := float64(b.at(quiet, i))
		squares += swing * swing
	}
	return math.Sqrt(squares / float64(len(quiet)-b.span()) / noiseGain)
}
