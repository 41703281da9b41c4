package files

import (
	"context"
	"math"
	"slices"
	"strconv"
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
			f.notef("channel %s is over range in %d samples", f.label(c), r.OverRange)
		}
	}
	s.Notes = f.Notes
	return s, nil
}

// label names a channel in a message.
func (f *File) label(channel int) string {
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
	ranges := newRanges(len(f.Channels))
	if err := f.Read(func(b Block) error { widen(ranges, b.Values); return nil }); err != nil {
		return nil, err
	}
	f.ranges = ranges
	return ranges, nil
}

func newRanges(channels int) []Range {
	return slices.Repeat([]Range{{Min: math.MaxFloat32, Max: -math.MaxFloat32}}, channels)
}

// widen takes interleaved frames into the ranges.
func widen(ranges []Range, values []float32) {
	for c := range ranges {
		r := ranges[c]
		for i := c; i < len(values); i += len(ranges) {
			switch v := values[i]; {
			case v >= r.Min && v <= r.Max:
			case math.IsNaN(float64(v)):
				r.Missing++
			case math.IsInf(float64(v), 0):
				r.OverRange++
			default:
				r.Min, r.Max = min(r.Min, v), max(r.Max, v)
			}
		}
		ranges[c] = r
	}
}
