package remote

import (
	"encoding/binary"

	"panelwatch/engine/wave"
)

// Waveforms is a capture on its way to a viewer. Its samples go as plain bytes:
// gob takes several times as long over floats, and alerts share the connection.
type Waveforms struct {
	Bare wave.Capture // without Volts
	Rows [][]byte     // little-endian float32
}

func waveformsOf(c *wave.Capture) Waveforms {
	w := Waveforms{Bare: *c}
	w.Bare.Volts = nil
	for _, volts := range c.Volts {
		row, _ := binary.Append(nil, binary.LittleEndian, volts) // fails only on a type of no fixed size
		w.Rows = append(w.Rows, row)
	}
	return w
}

func (w *Waveforms) capture() *wave.Capture {
	c := w.Bare
	for _, row := range w.Rows {
		volts := make([]float32, len(row)/4)
		_, _ = binary.Decode(row, binary.LittleEndian, volts) // the row is long enough
		c.Volts = append(c.Volts, volts)
	}
	return &c
}
