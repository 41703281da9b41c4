package journal

import (
	"context"
	"errors"
	"fmt"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Source replays the waveforms in a journal, each impact as a recording of its
// own that needs no trigger. It is a sources.Source.
type Source struct {
	Path  string
	Panel *panel.Panel // must have the sensors that were recorded; nil for any
	Warn  func(string) // told of impacts that cannot be replayed; may be nil
}

// Run feeds the sink every impact whose waveforms were kept, oldest first.
func (s Source) Run(ctx context.Context, sink wave.Sink) error {
	r, err := Open(s.Path)
	if err != nil {
		return err
	}
	defer r.Close()
	skipped := 0
	for entry, err := range r.Impacts() {
		if err != nil {
			return err
		}
		capture, err := r.Capture(entry.ID)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrNoWaveform):
			skipped++
		case err != nil:
			return err
		default:
			if err := s.play(entry, capture, sink); err != nil {
				return err
			}
		}
	}
	if skipped > 0 && s.Warn != nil {
		s.Warn(fmt.Sprintf("%s: the waveforms of %d impacts were not kept, so they were not replayed; export has their results", s.Path, skipped))
	}
	return nil
}

func (s Source) play(entry Entry, capture *wave.Capture, sink wave.Sink) error {
	if err := s.matchSensors(entry, capture); err != nil {
		return err
	}
	channels := len(capture.Volts)
	format := wave.Format{Origin: capture.Origin, RateHz: capture.RateHz, Channels: channels, Capture: capture}
	if err := sink.Begin(format); err != nil {
		return err
	}
	volts := make([]float32, channels*capture.Len())
	for sensor, row := range capture.Volts {
		for frame, value := range row {
			volts[frame*channels+sensor] = value
		}
	}
	sink.Samples(wave.Block{Start: capture.Start, Volts: volts})
	sink.Break()
	return nil
}

// matchSensors puts a capture's rows in the order of the panel's sensors, which
// a newer model may list differently or have fewer of.
func (s Source) matchSensors(entry Entry, capture *wave.Capture) error {
	if s.Panel == nil {
		return nil
	}
	rows := map[string]int{}
	for row, reading := range entry.Sensors[:min(len(entry.Sensors), len(capture.Volts), len(capture.Clipped))] {
		rows[reading.Name] = row
	}
	var volts [][]float32
	var clipped [][]wave.Span
	for _, sensor := range s.Panel.Sensors {
		row, found := rows[sensor.Name]
		if !found {
			return fmt.Errorf("%s has no sensor %q in impact %d; replay it under a model of the panel that it recorded", s.Path, sensor.Name, entry.ID)
		}
		volts, clipped = append(volts, capture.Volts[row]), append(clipped, capture.Clipped[row])
	}
	capture.Volts, capture.Clipped = volts, clipped
	return nil
}
