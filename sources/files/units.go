package files

import (
	"math"
	"regexp"
	"strings"

	"panelwatch/sources/table"
)

var (
	voltUnits = map[string]float64{
		"v": 1, "volt": 1, "volts": 1, "voltage": 1, "kv": 1e3, "mv": 1e-3, "millivolt": 1e-3, "millivolts": 1e-3,
		"uv": 1e-6, "microvolt": 1e-6, "microvolts": 1e-6, "nv": 1e-9,
	}
	timeUnits = map[string]float64{
		"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "sek": 1, "sekunden": 1, "min": 60, "h": 3600,
		"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "millisec": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3,
		"us": 1e-6, "usec": 1e-6, "micros": 1e-6, "microsec": 1e-6, "microsecond": 1e-6, "microseconds": 1e-6,
		"ns": 1e-9, "nsec": 1e-9, "nanoseconds": 1e-9, "ps": 1e-12,
	}
	rateUnit = regexp.MustCompile(`^([kmg]?)(hz|s/s|sa/s|sps|samples/s|)$`)
	// A micro sign in another encoding than UTF-8 comes as U+FFFD.
	microSigns = strings.NewReplacer("µ", "u", "μ", "u", "\uFFFD", "u")
)

func unitKey(unit string) string {
	return microSigns.Replace(strings.ToLower(strings.Trim(unit, "()[]. ")))
}

// voltsIn and secondsIn return the size of a unit, or 0 if it measures something else.
func voltsIn(unit string) float64   { return voltUnits[unitKey(unit)] }
func secondsIn(unit string) float64 { return timeUnits[unitKey(unit)] }

func hertzIn(unit string) float64 {
	if match := rateUnit.FindStringSubmatch(unitKey(unit)); match != nil {
		return map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[match[1]]
	}
	return 0
}

var (
	bracketedUnit = regexp.MustCompile(`^(.*?)\s*[(\[]([^()\[\]]*)[)\]]:?$`)
	joinedUnit    = regexp.MustCompile(`^(?i)(time(?:stamp)?)(..+)$`)
	trailingUnit  = regexp.MustCompile(`^(.+?)(?: in |\s*[_/ ]\s*)([^_/ ]+)$`)
)

// SplitUnit parts a heading such as "CH1 (mV)" or "time_us" into name and
// unit. A unit of neither voltage nor time stays in the name as well.
func SplitUnit(heading string) (name, unit string) {
	known := func(unit string) bool { return voltsIn(unit) > 0 || secondsIn(unit) > 0 }
	if match := bracketedUnit.FindStringSubmatch(heading); match != nil {
		if known(match[2]) {
			return match[1], match[2]
		}
		return heading, match[2]
	}
	// One letter after a space or underscore is as likely a label, as in "Channel H".
	if match := trailingUnit.FindStringSubmatch(heading); match != nil && known(match[2]) && !strings.EqualFold(match[2], "h") {
		return match[1], match[2]
	}
	if match := joinedUnit.FindStringSubmatch(heading); match != nil && secondsIn(match[2]) > 0 {
		return match[1], match[2]
	}
	if (len(heading) > 2 || heading == "ms" || heading == "us") && secondsIn(heading) > 0 {
		return heading, heading
	}
	return heading, ""
}

// lastPart returns the field's own name in a path such as "scope.time".
func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// The names under which instruments and scripts state a rate, or its inverse.
var (
	rateName     = regexp.MustCompile(`^(?:analog)?(?:fs|sr|srate|rate|(?:sample|sampling|samp|scan)(?:rate|freq|frequency))(|[kmg]?hz)$`)
	intervalName = regexp.MustCompile(`^(?:dt|ts|deltat|deltax|[xt]?(?:inc|increment)|tinterval|timestep|(?:sample|sampling|time)(?:interval|period|increment))(|[mun]?s)$`)
)

// statedRate gathers what a file's settings say of its rate.
type statedRate struct {
	hz, other float64 // other is a rate that contradicts hz
}

// consider takes a setting, and ignores it unless it is a rate or an interval in a known unit.
func (s *statedRate) consider(name string, value float64, unit string) {
	if match := bracketedUnit.FindStringSubmatch(name); match != nil {
		name, unit = match[1], match[2]
	}
	var hz float64
	if match := rateName.FindStringSubmatch(table.Key(name)); match != nil {
		hz = value * hertzIn(match[1]) * hertzIn(unit)
	} else if match := intervalName.FindStringSubmatch(table.Key(name)); match != nil {
		if unit == "" {
			unit = match[1]
		}
		if unit != "" {
			value *= secondsIn(unit)
		}
		hz = reciprocal(value)
	}
	switch {
	case !(hz > 0) || math.IsInf(hz, 0):
	case s.hz == 0:
		s.hz = hz
	case math.Abs(hz/s.hz-1) > 0.01:
		s.other = hz
	}
}

// settle returns the rate, or 0 if the file states none or contradicts itself.
func (s *statedRate) settle(f *File) float64 {
	if s.other > 0 {
		f.notef("it states two rates, %g and %g S/s, so neither is used", s.hz, s.other)
		return 0
	}
	return s.hz
}

// reciprocal returns the rate of an interval, as the round number that it was made from if there is one.
func reciprocal(intervalS float64) float64 {
	if !(intervalS > 0) {
		return 0
	}
	if hz := rounded(1 / intervalS); math.Abs(hz*intervalS-1) < 1e-7 {
		return hz
	}
	return 1 / intervalS
}
