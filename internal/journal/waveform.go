package journal

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"panelwatch/engine/wave"
)

// waveform is a capture as it is stored: the JSON fields, and 16-bit
// little-endian samples, a sensor after another. Each sensor is scaled to its
// own peak, so rounding lies 96 dB below it.
type waveform struct {
	Origin     string        `json:"origin"`
	RateHz     float64       `json:"rate_hz"`
	Start      int64         `json:"start"`
	At         time.Time     `json:"at,omitzero"`
	Trigger    int           `json:"trigger"`
	StepVolts  []float32     `json:"step_volts"`
	Clipped    [][]wave.Span `json:"clipped"`
	CutShort   bool          `json:"cut_short,omitempty"`
	InRingDown bool          `json:"in_ring_down,omitempty"`

	samples  []byte
	impactID int64
	safe     bool
}

func pack(c *wave.Capture) waveform {
	w := waveform{
		Origin: c.Origin, RateHz: c.RateHz, Start: c.Start, At: c.At, Trigger: c.Trigger,
		Clipped: c.Clipped, CutShort: c.CutShort, InRingDown: c.InRingDown,
		samples: make([]byte, 0, 2*len(c.Volts)*c.Len()),
	}
	for _, row := range c.Volts {
		peak := 1e-30 // so that a dead channel divides safely
		for _, volts := range row {
			if size := math.Abs(float64(volts)); size > peak {
				peak = size
			}
		}
		w.StepVolts = append(w.StepVolts, float32(peak/math.MaxInt16))
		perVolt := math.MaxInt16 / peak
		for _, volts := range row {
			w.samples = binary.LittleEndian.AppendUint16(w.samples, uint16(int16(math.RoundToEven(float64(volts)*perVolt))))
		}
	}
	return w
}

func (w *waveform) unpack() (*wave.Capture, error) {
	sensors := len(w.StepVolts)
	if sensors == 0 || len(w.samples)%(2*sensors) != 0 || w.RateHz <= 0 || w.Trigger < 0 || w.Trigger >= len(w.samples)/2/sensors {
		return nil, errors.New("its waveform is damaged")
	}
	c := &wave.Capture{
		Origin: w.Origin, RateHz: w.RateHz, Start: w.Start, At: w.At, Trigger: w.Trigger,
		Clipped: w.Clipped, CutShort: w.CutShort, InRingDown: w.InRingDown,
	}
	length := len(w.samples) / 2 / sensors
	for sensor, step := range w.StepVolts {
		row, samples := make([]float32, length), w.samples[2*length*sensor:]
		for i := range row {
			row[i] = step * float32(int16(binary.LittleEndian.Uint16(samples[2*i:])))
		}
		c.Volts = append(c.Volts, row)
	}
	return c, nil
}
