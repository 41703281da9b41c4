package files

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/viterin/vek/vek32"
)

// Summary is what a file holds, whether or not the engine could use it.
type Summary struct {
	File     string     `json:"file"`
	Format   string     `json:"format"`
	Channels int        `json:"channels"`
	Names    []string   `json:"names"`
	Units    []string   `json:"units"`
	Samples  int64      `json:"samples"` // of the shortest channel
	RateHz   *float64   `json:"rate_hz"`
	Min      []*float32 `json:"min"` // nil for a channel with no finite value
	Max      []*float32 `json:"max"`
	Events   int        `json:"events"`
	Notes    []string   `json:"notes,omitempty"`
}

// Summarize reads the whole of the one file named.
func Summarize(ctx context.Context, path string) (*Summary, error) {
	f, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	ranges, err := f.Survey()
	if err != nil {
		return nil, err
	}
	s := &Summary{File: path, Format: f.Format, Channels: len(ranges), Names: f.Names(), Samples: math.MaxInt64, Events: max(f.Events, 1)}
	if f.RateHz > 0 {
		s.RateHz = &f.RateHz
	}
	for c, r := range ranges {
		low, high := &r.Min, &r.Max
		if r.Min > r.Max {
			low, high = nil, nil
		}
		s.Min, s.Max, s.Units = append(s.Min, low), append(s.Max, high), append(s.Units, f.Channels[c].Unit)
		s.Samples = min(s.Samples, f.Channels[c].Samples)
		if r.OverRange > 0 {
			f.notef("channel %s is over range in %d samples", f.Label(c), r.OverRange)
		}
		if r.Missing > 0 {
			f.notef("channel %s lacks %d samples", f.Label(c), r.Missing)
		}
		if rateHz := f.Channels[c].RateHz; rateHz > 0 && rateHz < 0.999*f.RateHz {
			f.notef("channel %s is sampled at %g S/s", f.Label(c), rateHz)
		}
	}
	s.Notes = f.Notes
	return s, nil
}

// Label names a channel in a message.
func (f *File) Label(channel int) string {
	if name := f.Channels[channel].Name; name != "" {
		return strconv.Quote(name)
	}
	return strconv.Itoa(channel + 1)
}

// Range sums up one channel's values.
type Range struct {
	Min, Max  float32 // of the finite values; Min > Max if there are none
	OverRange int64
	Missing   int64
}

// Survey reads the whole file, once, and returns each channel's range.
func (f *File) Survey() ([]Range, error) {
	if f.ranges != nil {
		return f.ranges, nil
	}
	s := surveyor{ranges: slices.Repeat([]Range{{Min: math.MaxFloat32, Max: -math.MaxFloat32}}, len(f.Channels))}
	if err := f.Read(func(b Block) error { s.add(b.Values); return nil }); err != nil {
		return nil, err
	}
	s.fold()
	f.ranges = s.ranges
	return f.ranges, nil
}

// HasMarks reports whether any value may be missing or over range.
func HasMarks(values []float32) bool {
	return !(vek32.Dot(values, values) < LargestValue*LargestValue) // NaN or vast if any value is
}

// surveyor takes blocks of interleaved frames into ranges.
type surveyor struct {
	ranges    []Range
	low, high []float32 // of each place in a block, over the blocks whose values are all ordinary
}

func (s *surveyor) add(values []float32) {
	switch {
	case len(values) < len(s.low), HasMarks(values):
		s.widen(values)
	case len(values) > len(s.low):
		s.fold()
		s.low, s.high = slices.Clone(values), slices.Clone(values)
	default:
		vek32.Minimum_Inplace(s.low, values)
		vek32.Maximum_Inplace(s.high, values)
	}
}

func (s *surveyor) fold() {
	s.widen(s.low)
	s.widen(s.high)
}

func (s *surveyor) widen(values []float32) {
	for c, r := range s.ranges {
		for i := c; i < len(values); i += len(s.ranges) {
			switch v := values[i]; {
			case v >= r.Min && v <= r.Max:
			case math.IsNaN(float64(v)):
				r.Missing++
			case v >= LargestValue || v <= -LargestValue:
				r.OverRange++
			default:
				r.Min, r.Max = min(r.Min, v), max(r.Max, v)
			}
		}
		s.ranges[c] = r
	}
}
