package sources

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/wave"
	"panelwatch/sources/files"
)

// recordings plays files one after another, as fast as the sink takes them.
type recordings struct {
	paths []string
	Options
}

// Run carries on past a file that cannot be played, so that it hides no impact in the rest.
func (r recordings) Run(ctx context.Context, sink wave.Sink) (err error) {
	m, failures := &mapper{Sink: sink, panel: r.Panel}, 0
	for _, path := range files.Captures(ctx, r.paths) {
		if failure := r.play(ctx, path, m); ctx.Err() != nil {
			return ctx.Err()
		} else if failure != nil {
			failures, err = failures+1, cmp.Or(err, failure)
		}
	}
	if failures > 1 {
		return fmt.Errorf("%d of %d files could not be played, the first because %w", failures, len(r.paths), err)
	}
	return err
}

func (r recordings) play(ctx context.Context, path string, m *mapper) error {
	f, err := files.OpenWhole(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()

	format := formatOf(f)
	picks, err := pickChannels(r.Panel, format)
	if err != nil && f.AddIdleChannels() { // a dead sensor must not cost the hits that the others heard
		format = formatOf(f)
		picks, err = pickChannels(r.Panel, format)
	}
	if err != nil {
		return err
	}
	if format.RateHz, err = commonRate(f, picks); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	fullScale := float32(r.Panel.FullScaleVolts)
	mend, err := newMender(f, picks, fullScale)
	if err != nil {
		return err
	}
	m.units = slices.Repeat([]float32{1}, len(f.Channels))
	for _, c := range mend.channels {
		format.ClipVolts[c.index], m.units[c.index] = c.limit, fullScale/cmp.Or(c.FullScale, fullScale)
	}
	if err := m.Begin(format); err != nil {
		return err
	}
	defer m.Break()
	r.warn(path, f.Notes)

	next := int64(-1)
	pass := func(b files.Block) {
		if next >= 0 && b.Start != next {
			m.Break()
		}
		next = b.Start + int64(len(b.Values)/format.Channels)
		m.Samples(wave.Block{Start: b.Start, Volts: b.Values})
	}
	err = f.Read(func(b files.Block) error { mend.apply(b, pass); return nil })
	r.warn(path, mend.notes(f))
	if err == nil && next < 0 {
		return fmt.Errorf("%s holds no samples; record it again", path)
	}
	return err
}

func (r recordings) warn(path string, notes []string) {
	for _, note := range notes {
		if r.Warn != nil {
			r.Warn(path + ": " + note)
		}
	}
}

func formatOf(f *files.File) wave.Format {
	return wave.Format{Origin: f.Path, Channels: len(f.Channels), Names: f.Names(), ClipVolts: make([]float32, len(f.Channels))}
}

// commonRate returns the rate of the sensors' channels, which must share one clock.
func commonRate(f *files.File, picks []int) (float64, error) {
	first := f.Channels[picks[0]]
	rateHz := cmp.Or(first.RateHz, f.RateHz)
	for _, pick := range picks {
		c, pair := f.Channels[pick], fmt.Sprintf("channels %s and %s", f.Label(picks[0]), f.Label(pick))
		switch own := cmp.Or(c.RateHz, f.RateHz); {
		case c.Unusable != "":
			return 0, fmt.Errorf("channel %s %s", f.Label(pick), c.Unusable)
		case c.FullScale > math.MaxUint32:
			return 0, fmt.Errorf("channel %s holds 64-bit integers, which no converter gives; save it in volts, or as the converter's own type such as int16", f.Label(pick))
		case math.Abs(own-rateHz) > 1e-3*rateHz:
			return 0, fmt.Errorf("%s are sampled at %g and %g S/s; record all sensors at one rate", pair, rateHz, own)
		case math.Abs(c.StartS-first.StartS)*rateHz > 1.5:
			return 0, fmt.Errorf("%s start %.3g s apart; save all sensors from one capture", pair, math.Abs(c.StartS-first.StartS))
		}
	}
	return rateHz, nil
}
