package tui

import (
	"math"

	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
)

// sketchPoints is how many points of a waveform are kept: more than a screen has dots across.
const sketchPoints = 512

// waveforms is an impact's capture, thinned once so that drawing it costs the
// same whatever its length.
type waveforms struct {
	hit          *impact.Impact
	err          error
	onset, whole sketch
}

// sketch is a stretch of a capture, as the range of each sensor's samples in equal steps of time.
type sketch struct {
	fromS, lengthS float64 // on the sample clock
	ranges         [][]swing
	peaks          []float32
}

type swing struct{ low, high float32 }

func newWaveforms(hit *impact.Impact, capture *wave.Capture, err error) *waveforms {
	w := &waveforms{hit: hit, err: err}
	if err != nil || capture == nil || len(capture.Volts) == 0 || capture.Len() == 0 {
		return w
	}
	w.whole = newSketch(capture, 0, capture.Len())

	// The onset shows the arrivals well apart, with quiet before them and the first waves after.
	first, last := math.Inf(1), math.Inf(-1)
	for _, s := range hit.Sensors {
		if s.ArrivalS != nil && s.LeftOut == "" {
			index := (*s.ArrivalS - capture.TimeS(0)) * capture.RateHz
			first, last = min(first, index), max(last, index)
		}
	}
	w.onset = w.whole
	if first >= 0 && last < float64(capture.Len()) && first <= last {
		length := max(6*(last-first), 40)
		if e := hit.Energy; e != nil && e.ContactMS != nil && *e.ContactMS > 0 {
			length = min(max(*e.ContactMS/1000*capture.RateHz, length), 2.5*length)
		}
		from := max(int(first-length/8), 0)
		w.onset = newSketch(capture, from, min(from+int(math.Round(length)), capture.Len()))
	}
	return w
}

func newSketch(capture *wave.Capture, from, to int) sketch {
	s := sketch{fromS: capture.TimeS(float64(from)), lengthS: float64(to-from) / capture.RateHz}
	for _, volts := range capture.Volts {
		ranges := make([]swing, sketchPoints)
		// between reads the line that joins the samples, so that a sparse capture is drawn unbroken.
		between := func(point int) (int, float32) {
			index, part := math.Modf(float64(from) + float64(point*(to-from))/sketchPoints)
			i := min(int(index), len(volts)-1)
			return i, finite(volts[i] + float32(part)*(volts[min(i+1, len(volts)-1)]-volts[i]))
		}
		for point := range ranges {
			i, start := between(point)
			j, end := between(point + 1)
			r := swing{min(start, end), max(start, end)}
			for _, sample := range volts[i+1 : j+1] {
				r = swing{min(r.low, finite(sample)), max(r.high, finite(sample))}
			}
			ranges[point] = r
		}
		s.ranges, s.peaks = append(s.ranges, ranges), append(s.peaks, sturdyPeak(volts[from:to]))
	}
	return s
}

// sturdyPeak returns the largest magnitude, unless that is a spike of a sample
// or two, which would flatten the rest of the chart.
func sturdyPeak(volts []float32) float32 {
	var first, second, third float32
	for _, sample := range volts {
		if size := finite(max(sample, -sample)); size > third {
			first, second, third = max(first, size), min(first, max(second, size)), min(second, size)
		}
	}
	if first > 4*third {
		return third
	}
	return first
}

func finite(v float32) float32 {
	if v-v != 0 {
		return 0
	}
	return v
}

// swingAt returns a sensor's range over one of so many equal steps.
func (s *sketch) swingAt(sensor, step, steps int) swing {
	from := step * sketchPoints / steps
	r := s.ranges[sensor][from]
	for _, next := range s.ranges[sensor][from:max((step+1)*sketchPoints/steps, from)] {
		if next.low < r.low {
			r.low = next.low
		}
		if next.high > r.high {
			r.high = next.high
		}
	}
	return r
}
