package files

import (
	"math"
	"slices"
)

// ramp describes a column that rises.
type ramp struct {
	step        float64 // the mean rise a row, breaks aside; 0 if the column is no ramp
	first, last float64
	rows        int64 // from first to last
	whole       bool  // every value is an integer
	breaks      []jump
	changes     int64
	longestHeld int64 // the most rows that share one value
	odd         int64 // changes that are far from the usual
}

type jump struct {
	row  int64
	jump float64
}

// even reports whether a column is so regular that it cannot be a signal.
func (r ramp) even() bool {
	return r.odd*100 <= r.changes && r.changes*leastStretch >= r.rows && r.changes+1 >= leastUnnamedAxis
}

// measureRamp allows for times that were rounded, even so far that they repeat.
// A named column may fall now and then, where a new capture starts.
func measureRamp(s *series, named bool) (r ramp, err error) {
	const sampled, tolerance = 1024, 2.5
	var rises []float64
	falls := 0
	err = eachChange(s, func(_, held int64, from, to float64) bool {
		if to > from {
			rises = append(rises, (to-from)/float64(held))
		} else {
			falls++
		}
		return len(rises)+falls < sampled && (named || falls == 0)
	})
	if err != nil || len(rises) == 0 || falls > 0 && (!named || falls*leastStretch > len(rises)) {
		return r, err
	}
	slices.Sort(rises)
	usual, skipped := rises[len(rises)/2], 0.0
	var pending jump // a large rise is a break unless the next value is held long enough to explain it
	settle := func(held int64) {
		if pending.jump < 0 || pending.jump > tolerance*usual*float64(held) {
			r.breaks, skipped = append(r.breaks, pending), skipped+pending.jump
		}
		pending = jump{}
	}
	var lastRow int64
	err = eachChange(s, func(row, held int64, from, to float64) bool {
		if r.changes == 0 {
			r.first, r.rows, r.whole = from, held-row, from == math.Trunc(from)
		}
		r.longestHeld = max(r.longestHeld, held)
		if pending.jump != 0 {
			settle(held)
		}
		r.last, lastRow, r.changes, r.whole = to, row, r.changes+1, r.whole && to == math.Trunc(to)
		if rise, expected := to-from, usual*float64(held); rise < 0 || rise > tolerance*expected {
			pending, r.odd = jump{row, rise}, r.odd+1
		} else if rise*tolerance < expected {
			r.odd++
		}
		if to < from {
			falls++
		}
		return len(r.breaks) < maxStretches && (named || falls == 0)
	})
	if len(r.breaks) < maxStretches {
		settle(s.Samples - lastRow)
	}
	r.rows += max(lastRow, s.Samples-1)
	if step := (r.last - r.first - skipped) / float64(r.rows-int64(len(r.breaks))); step > 0 && !math.IsInf(step, 0) && (named || falls == 0) {
		r.step = step
	}
	return r, err
}

// eachChange visits the rows at which a series takes a new finite value, with
// how many rows the old one held, until visit returns false.
func eachChange(s *series, visit func(row, held int64, from, to float64) bool) error {
	c := cursor{series: s, pages: &pages{limit: 1}}
	values := make([]float64, min(s.length, 256))
	from, since := 0.0, int64(-1)
	for start := int64(0); start < s.length; start += int64(len(values)) {
		if err := c.fill(values); err != nil {
			return err
		}
		for i, to := range values {
			if row := start + int64(i); math.Abs(to) <= math.MaxFloat64 && (since < 0 || to != from) {
				if since >= 0 && !visit(row, row-since, from, to) {
					return nil
				}
				from, since = to, row
			}
		}
	}
	return nil
}
