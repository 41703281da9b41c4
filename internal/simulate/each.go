package simulate

import (
	"cmp"
	"context"
	"slices"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
)

// each runs a source, until it ends or a function fails. begin may be nil.
func each(ctx context.Context, source sources.Source, begin func(wave.Format) error, samples func(wave.Block) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := source.Run(ctx, &funcSink{begin, samples, stop})
	return cmp.Or(context.Cause(ctx), err)
}

type funcSink struct {
	begin   func(wave.Format) error
	samples func(wave.Block) error
	stop    func(error)
}

func (s *funcSink) Break()         {}
func (s *funcSink) Link(wave.Link) {}

func (s *funcSink) Begin(format wave.Format) error {
	if s.begin == nil {
		return nil
	}
	return s.begin(format)
}

func (s *funcSink) Samples(b wave.Block) {
	if err := s.samples(b); err != nil {
		s.stop(err)
	}
}

// wired returns the sensors' volts as the panel's converter would see them.
func wired(volts []float32, p *panel.Panel) []float32 {
	if slices.ContainsFunc(p.Sensors, func(s panel.Sensor) bool { return s.Channel != "" || s.Gain != 0 || s.Polarity != 0 }) {
		volts, _ = sources.Wired(volts, p)
	}
	return volts
}
