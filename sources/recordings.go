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

func (r recordings) Run(ctx context.Context, sink wave.Sink) error {
	m := &mapper{Sink: sink, panel: r.Panel}
	for _, path := range r.paths {
		if err := r.play(ctx, path, m); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

func (r recordings) play(ctx context.Context, path string, m *mapper) error {
	f, err := files.Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()

	fullScale := float32(r.Panel.FullScaleVolts)
	format := wave.Format{Origin: path, RateHz: f.RateHz, Channels: len(f.Channels), Names: f.Names()}
	m.units = m.units[:0]
	for _, channel := range f.Channels {
		unit := float32(1)
		if channel.FullScale != 0 {
			unit = fullScale / channel.FullScale
		}
		m.units, format.ClipVolts = append(m.units, unit), append(format.ClipVolts, channel.Limit)
	}
	// Values that are not a converter's integers must be looked through for where they clip.
	var mend *mender
	if slices.Contains(format.ClipVolts, 0) {
		ranges, err := f.Survey()
		if err != nil {
			return err
		}
		for c, limit := range format.ClipVolts {
			format.ClipVolts[c] = cmp.Or(limit, clipLevel(ranges[c], cmp.Or(f.Channels[c].FullScale, fullScale)))
		}
		if slices.ContainsFunc(ranges, func(r files.Range) bool { return r.Missing+r.OverRange > 0 }) {
			mend = &mender{limits: format.ClipVolts, ranges: ranges}
		}
	}
	if err := m.Begin(format); err != nil {
		return err
	}
	defer m.Break()

	next := int64(-1)
	err = f.Read(func(b files.Block) error {
		if next >= 0 && b.Start != next {
			m.Break()
		}
		if mend != nil {
			mend.apply(b.Values, b.Start != next)
		}
		next = b.Start + int64(len(b.Values)/format.Channels)
		m.Samples(wave.Block{Start: b.Start, Volts: b.Values})
		return nil
	})
	if err == nil && next < 0 {
		return fmt.Errorf("%s holds no samples; record it again", path)
	}
	if r.Warn != nil {
		for _, note := range f.Notes {
			r.Warn(path + ": " + note)
		}
	}
	return err
}

// clipLevel returns the magnitude at which a channel of this range has clipped, or 0 if it has not.
func clipLevel(r files.Range, fullScale float32) float32 {
	switch peak := max(r.Max, -r.Min); {
	case r.OverRange > 0 && peak > 0:
		return math.Nextafter32(peak, math.MaxFloat32) // so that only the marks reach it
	case peak > 1.01*fullScale:
		return 0 // the converter's range is evidently wider
	}
	return fullScale * (1 - 1.5/32768) // takes in the top count of 16 bits, even after rounding to text
}

// mender makes values finite: a mark of over range becomes the clipping
// level, and a missing sample repeats its neighbour, so that it makes no step.
type mender struct {
	limits []float32
	ranges []files.Range
	last   []float32
}

func (m *mender) apply(values []float32, afterGap bool) {
	channels := len(m.limits)
	if afterGap {
		m.last = make([]float32, channels)
		for c, r := range m.ranges {
			m.last[c] = (r.Min + r.Max) / 2
			for i := c; i < len(values); i += channels {
				if values[i] >= r.Min && values[i] <= r.Max {
					m.last[c] = values[i]
					break
				}
			}
		}
	}
	for c := range channels {
		for i := c; i < len(values); i += channels {
			if v := float64(values[i]); math.IsNaN(v) {
				values[i] = m.last[c]
			} else if math.IsInf(v, 0) {
				values[i] = float32(math.Copysign(float64(m.limits[c]), v))
			}
			m.last[c] = values[i]
		}
	}
}
