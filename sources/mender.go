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
	width    int   // of the file's frames
	marked   bool  // some channel may hold marks
	offset   bool  // some channel is not centred
	next     int64 // the frame after the last
}

type mendedChannel struct {
	files.Channel
	index   int
	limit   float32 // the magnitude at which it clips; 0 if not known
	last    float32
	missing int64
}

// newMender looks through the file first only if it needs the values to tell where a channel clips.
func newMender(f *files.File, picks []int, fullScale float32) (*mender, error) {
	const topCount = 1 - 1.5/32768 // of 16 bits, even after rounding to text
	m := &mender{width: len(f.Channels), next: -1}
	for _, index := range picks {
		c := mendedChannel{Channel: f.Channels[index], index: index}
		if c.limit = cmp.Or(c.Limit, topCount*c.FullScale); !c.Finite && c.FullScale == 0 {
			ranges, err := f.Survey()
			if err != nil {
				return nil, err
			}
			r, level := ranges[index], topCount*fullScale
			if peak := max(r.Max, -r.Min); r.OverRange > 0 && peak > 0 {
				level = math.Nextafter32(peak, math.MaxFloat32) // so that only the marks reach it
			} else if peak > 1.01*fullScale {
				level = c.limit // the converter's range is evidently wider
			}
			c.limit = min(level, cmp.Or(c.limit, level))
		}
		m.channels, m.marked, m.offset = append(m.channels, c), m.marked || !c.Finite, m.offset || c.Zero != 0
	}
	return m, nil
}

// notes says what was missing from the blocks so far.
func (m *mender) notes(f *files.File) (notes []string) {
	for _, c := range m.channels {
		if c.missing > 0 {
			notes = append(notes, fmt.Sprintf("channel %s lacks %d samples", f.Label(c.index), c.missing))
		}
	}
	return notes
}

// apply mends a block in place, and passes on its unbroken parts.
func (m *mender) apply(b files.Block, pass func(files.Block)) {
	frames := len(b.Values) / m.width
	if !m.offset && (!m.marked || !files.HasMarks(b.Values)) {
		for c := range m.channels {
			m.channels[c].last = b.Values[(frames-1)*m.width+m.channels[c].index]
		}
		m.next = b.Start + int64(frames)
		pass(b)
		return
	}
	for c := range m.channels {
		for i := m.channels[c].index; i < len(b.Values); i += m.width {
			if math.IsNaN(float64(b.Values[i])) {
				m.channels[c].missing++
			}
		}
	}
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
