package detect

import "math"

// Level is what one channel did over a period.
type Level struct {
	PeakVolts    float32 // the largest swing in either band
	IdleCells    int     // how many times the channel was sampled between hits; the rest needs some
	NoiseVolts   float64 // RMS of plain noise that would fill the sharp band as much
	TriggerVolts float64 // the smallest sudden swing that triggers
	Railed       float64 // the share of idle samples at the converter's limit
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

func (d *Detector) meterCell(end int, idle bool) {
	m, b := &d.meter, d.bands[sharp]
	idle = idle && end > b.span()
	if idle {
		m.idle++
	}
	for channel := range m.peak {
		// A second difference swings up to four times as far as its input, and about twice on a hit.
		if peak := max(b.peak[channel], d.bands[soft].peak[channel]) / 2; peak > m.peak[channel] {
			m.peak[channel] = peak
		}
		if !idle {
			continue
		}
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
	const noiseGain = 6 // a second difference multiplies the variance of plain noise by 1+4+1
	m := &d.meter
	cells := float64(max(m.idle, 1))
	for channel := range levels {
		levels[channel] = Level{
			PeakVolts:    m.peak[channel],
			IdleCells:    m.idle,
			NoiseVolts:   math.Sqrt(m.squares[channel] / cells / noiseGain),
			TriggerVolts: float64(overLevel * d.bands[sharp].idle[channel]),
			Railed:       float64(m.railed[channel]) / cells,
		}
	}
	clear(m.peak)
	clear(m.squares)
	clear(m.railed)
	m.idle = 0
}
