package files

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"panelwatch/sources/table"
)

// The names, as table.Key gives them, of columns that hold time or count rows.
// A short name such as X may be a signal's too, so its values must bear it out.
var (
	timeName  = regexp.MustCompile(`^` + timeWord + `|^(xaxis|xvalue)$`)
	onlyTime  = regexp.MustCompile(`^` + timeWord + `(|s|stamp|plot\d+)$|^(xaxis|xvalue)$`) // and not time_data or timeSignal
	shortName = regexp.MustCompile(`^(t|x|tout|tt)$`)
	indexName = regexp.MustCompile(`^(index|idx|sequence|seq|row|n|no|nr|i|(sample|point|frame|scan)(s|no|nr|number|index)?|unnamed0)$`)
)

const timeWord = `(|rel|relative|elapsed|sample|date)(time|zeit|temps|tiempo|tempo|tijd|second|时间|時間|время)`

const (
	leastUnnamedAxis = 6  // values; a shorter ramp may well be a signal
	leastStretch     = 16 // values between breaks, on average; fewer means that times are merely uneven
	maxStretches     = 1 << 20
)

// stretch is an unbroken part of a recording: its first row, and that row's frame on the sample clock.
type stretch struct{ row, start int64 }

// axis is a time or index column.
type axis struct {
	rateHz, startS float64 // 0 if not known
	stretches      []stretch
}

// separateAxes returns the series that are signals, each with the rate and
// start of the time column before it, and the stretches that they are in.
func (f *File) separateAxes(all []*series, statedHz float64) (signals []*series, stretches []stretch, err error) {
	var first, latest *axis
	var own []*axis
	for _, s := range all {
		var a *axis
		if !s.signal && len(all) > 1 {
			if a, err = f.asAxis(s, statedHz); err != nil {
				return nil, nil, err
			}
		}
		switch {
		case a == nil:
			signals, own = append(signals, s), append(own, latest)
		case a.rateHz > 0:
			if latest = a; first == nil || first.rateHz == 0 {
				first = a
			}
		case first == nil:
			first = a
		}
	}
	if len(signals) == 0 && len(all) > 1 && !slices.ContainsFunc(all, func(s *series) bool { return secondsIn(s.Unit) > 0 }) {
		signals, own, first = all, make([]*axis, len(all)), nil // a test pattern of ramps
	}
	first = cmp.Or(first, &axis{stretches: []stretch{{}}})
	for c, s := range signals {
		a := cmp.Or(own[c], first)
		s.RateHz, s.StartS = cmp.Or(s.RateHz, a.rateHz, statedHz), a.startS
	}
	return signals, first.stretches, nil
}

// asAxis returns nil if the series is a signal.
func (f *File) asAxis(s *series, statedHz float64) (*axis, error) {
	key, seconds := table.Key(lastPart(s.Name)), secondsIn(s.Unit)
	isIndex := indexName.MatchString(key) || indexName.MatchString(table.Key(s.Unit))
	isTime := timeName.MatchString(key) || seconds > 0
	named := isTime || isIndex || shortName.MatchString(key)
	if voltsIn(s.Unit) > 0 || !named && s.length < leastUnnamedAxis {
		return nil, nil
	}
	r, err := measureRamp(s, named)
	a := &axis{stretches: []stretch{{}}}
	switch {
	case err != nil:
		return nil, err
	case r.step > 0 && (named || r.even()):
	case onlyTime.MatchString(key):
		f.notef("its %q column does not rise steadily, so it gives no rate", s.Name)
		return a, nil
	default:
		return nil, nil
	}

	if len(r.breaks) > 0 && (s.length/int64(len(r.breaks)+1) < leastStretch || len(r.breaks) == maxStretches) {
		f.notef("its times are uneven; its rows are taken as evenly spaced")
		if r.step, r.breaks = (r.last-r.first)/float64(r.rows), nil; statedHz > 0 || r.step <= 0 {
			return a, nil
		}
	}
	// Whole numbers with no unit could count anything, and a rate is never guessed.
	if seconds == 0 && s.Unit == "" && !isIndex && !r.whole {
		seconds = 1
	}
	if seconds > 0 {
		a.rateHz, a.startS = rounded(1/(r.step*seconds)), r.first*seconds
		// A stated rate is the more exact, as long as the times, however rounded, bear it out.
		if math.Abs(statedHz/a.rateHz-1) < max(1e-4, float64(r.longestHeld-1)/float64(r.rows)) {
			a.rateHz = statedHz
		}
	}
	a.addStretches(r)
	return a, nil
}

// addStretches leaves a gap on the sample clock for each break in a ramp.
func (a *axis) addStretches(r ramp) {
	for _, b := range r.breaks {
		skipped := math.Round(b.jump/r.step) - 1
		if b.jump < 0 {
			skipped = math.Ceil(a.rateHz) // a new capture, put a second after the last; or a counter that wrapped
		}
		if last := a.stretches[len(a.stretches)-1]; skipped > 0 {
			a.stretches = append(a.stretches, stretch{b.row, last.start + b.row - last.row + int64(min(skipped, MaxSamples))})
		}
	}
}

// rounded drops the digits of a rate that only the rounding of times put there.
func rounded(rateHz float64) float64 {
	rateHz, _ = strconv.ParseFloat(strconv.FormatFloat(rateHz, 'e', 5, 64), 64)
	return rateHz
}
