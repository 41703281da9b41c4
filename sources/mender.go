package sources

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"panelwatch/sources/files"
)

// mender makes the sensors' channels of a file finite and centred on zero. A
// mark of over range becomes the clipping level. A missing sample repeats the
// one before, so that it makes no step; where all are missing there is a gap.
type mender struct {
	channels []mendedChannel
	width    int // of the file's frames
	needed   bool
	notes    []string
	next     int64 // the frame after the last
}

type mendedChannel struct {
	files.Channel
	index int
	limit float32 // the magnitude at which it clips; 0 if it has not
	last  float32
}

// newMender looks through the file first, unless it holds only a converter's integers.
func newMender(f *files.File, picks []int, fullScale float32) (*mender, error) {
	m := &mender{width: len(f.Channels), next: -1}
	for _, index := range picks {
		c := mendedChannel{Channel: f.Channels[index], index: index, limit: f.Channels[index].Limit}
		if !c.Finite {
			ranges, err := f.Survey()
			if err != nil {
				return nil, err
			}
			r := ranges[index]
			if level := clipLevel(r, cmp.Or(c.FullScale, fullScale)); level > 0 && c.Zero == 0 {
				c.limit = min(level, cmp.Or(c.limit, level))
			}
			if m.needed = m.needed || r.Missing+r.OverRange > 0; r.Missing > 0 {
				m.notes = append(m.notes, fmt.Sprintf("channel %s lacks %d samples", f.Label(index), r.Missing))
			}
		}
		m.channels, m.needed = append(m.channels, c), m.needed || c.Zero != 0
	}
	return m, nil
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

// apply mends a block in place, and passes on its unbroken parts.
func (m *mender) apply(b files.Block, pass func(files.Block)) {
	if !m.needed {
		pass(b)
		return
	}
	frames := len(b.Values) / m.width
	for from, to := 0, 0; from < frames; from = to + 1 {
		to = from
		for to < frames && !m.allMissing(b.Values[to*m.width:]) {
			to++
		}
		if part := (files.Block{Start: b.Start + int64(from), Values: b.Values[from*m.width : to*m.width]}); to > from {
			for c := range m.channels {
				m.channels[c].mend(part.Values, m.width, part.Start != m.next)
			}
			m.next = b.Start + int64(to)
			pass(part)
		}
	}
}

func (m *mender) allMissing(frame []float32) bool {
	return !slices.ContainsFunc(m.channels, func(c mendedChannel) bool { return !math.IsNaN(float64(frame[c.index])) })
}

func (c *mendedChannel) mend(values []float32, width int, afterGap bool) {
	for i := c.index; afterGap && i < len(values); i += width {
		if afterGap = !(math.Abs(float64(values[i])) < files.LargestValue); !afterGap {
			c.last = values[i] - c.Zero
		}
	}
	for i := c.index; i < len(values); i += width {
		switch v := values[i]; {
		case v >= files.LargestValue:
			c.last = c.limit
		case v <= -files.LargestValue:
			c.last = -c.limit
		case !math.IsNaN(float64(v)):
			c.last = v - c.Zero
		}
		values[i] = c.last
	}
}
