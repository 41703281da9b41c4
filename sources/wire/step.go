package wire

import (
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/dsp"
)

const (
	windowS       = 0.1 // whole cycles of 50 Hz and 60 Hz mains, so that hum leaves the mean alone
	probeFrames   = 256 // of each window, which show its noise
	meanFrames    = 1024
	windowsAtOnce = 5 // judged together, so that a hit among them changes nothing
	windowsToTell = 3 // in a row, before a fault is raised
)

// stepWatch looks for signs that raw PCM is being cut into frames at the wrong
// places. Each channel has its own offset and noise, which move along when a
// sample is lost; when a byte is lost, the low bytes' noise fills the range.
type stepWatch struct {
	frames int // so far in this window
	probe  []byte
	sums   []float64
	summed int
	values []float32

	recent  []levels
	usual   *signature
	suspect int // windows in a row
	fault   string
	garbled bool // the fault leaves no sample whole
}

// levels are each channel's mean, and its mean change from frame to frame.
type levels struct{ mean, noise []float64 }

// signature is what several windows agree on, with how far the means wander.
type signature struct {
	levels
	wander float64
}

// restart drops the window under way, but not what the channels are usually like.
func (w *stepWatch) restart() { *w = stepWatch{usual: w.usual} }

// watch takes whole frames, and returns the fault that stands, if any.
func (w *stepWatch) watch(s Settings, data []byte) string {
	frame, window := s.frameBytes(), max(int(math.Round(windowS*s.RateHz)), probeFrames)
	if w.sums == nil {
		w.sums, w.values = make([]float64, s.Channels), make([]float32, s.Channels)
	}
	every := max(window/meanFrames, 1)
	for len(data) > 0 {
		n := min(len(data)/frame, window-w.frames)
		w.probe = append(w.probe, data[:min(n*frame, probeFrames*frame-len(w.probe))]...)
		for i := (every - w.frames%every) % every; i < n; i += every {
			s.Sample.decode(w.values, data[i*frame:], 1)
			for c, v := range w.values {
				w.sums[c] += bounded(v)
			}
			w.summed++
		}
		if data, w.frames = data[n*frame:], w.frames+n; w.frames == window {
			w.judge(s)
			w.frames, w.summed, w.probe = 0, 0, w.probe[:0]
			clear(w.sums)
		}
	}
	return w.fault
}

func (w *stepWatch) judge(s Settings) {
	values := shares(s.Sample, w.probe)
	now := levels{make([]float64, s.Channels), make([]float64, s.Channels)}
	for c, sum := range w.sums {
		now.mean[c] = sum / float64(w.summed)
	}
	for i, v := range values[s.Channels:] {
		now.noise[i%s.Channels] += math.Abs(v-values[i]) / probeFrames
	}
	if w.recent = append(w.recent, now); len(w.recent) > windowsAtOnce {
		w.recent = slices.Delete(w.recent, 0, 1)
	}

	finding := ""
	switch w.garbled = slipped(s, w.probe); {
	case w.garbled:
		finding = fmt.Sprintf("the bytes are out of step with %v samples; check sample= and restart the device", s.Sample)
	case w.usual == nil:
		if channels := smoothestChannels(values, s.Channels); channels != s.Channels {
			finding = fmt.Sprintf("the samples look like %d channels, not %d; check channels=", channels, s.Channels)
		} else if len(w.recent) == windowsAtOnce {
			w.usual = agree(w.recent)
		}
	case len(w.recent) == windowsAtOnce:
		latest := agree(w.recent)
		if places := w.usual.rotation(latest, w.fault != ""); places != 0 {
			finding = fmt.Sprintf("the channels appear to have rotated (the first now carries channel %d), so positions are wrong; restart the device", places+1)
		} else {
			w.usual.follow(latest)
		}
	}
	if w.suspect++; finding == "" {
		w.suspect, w.fault = 0, ""
	} else if w.suspect >= windowsToTell {
		w.fault = finding + ". Raw PCM cannot regain step by itself: format=framed can"
	}
}

func agree(windows []levels) *signature {
	s := &signature{}
	means, noises := make([]float64, len(windows)), make([]float64, len(windows))
	var wanders []float64
	for c := range windows[0].mean {
		for i, w := range windows {
			means[i], noises[i] = w.mean[c], w.noise[c]
		}
		mean := dsp.Median(means)
		for _, m := range means {
			wanders = append(wanders, math.Abs(m-mean))
		}
		s.mean, s.noise = append(s.mean, mean), append(s.noise, dsp.Quantile(noises, 0.25)+1e-9)
	}
	s.wander = dsp.Median(wanders)
	return s
}

// follow lets the signature drift, as it does with temperature.
func (s *signature) follow(latest *signature) {
	const share = 0.05
	for c := range s.mean {
		s.mean[c] += share * (latest.mean[c] - s.mean[c])
		s.noise[c] += share * (latest.noise[c] - s.noise[c])
	}
	s.wander += share * (latest.wander - s.wander)
}

// rotation returns by how many places the channels have moved. It takes a far
// better fit to raise a fault than to keep one.
func (s *signature) rotation(latest *signature, faulty bool) int {
	const noiseTolerance, clearMisfit, farBetter = 0.08, 6, 8
	n := len(s.mean)
	meanTolerance := 2*max(s.wander, latest.wander) + 0.1*dsp.Median(s.noise)
	misfits := make([]float64, n)
	for places := range misfits {
		for c := range n {
			was := (c + places) % n
			mean, noise := (latest.mean[c]-s.mean[was])/meanTolerance, math.Log(latest.noise[c]/s.noise[was])/noiseTolerance
			misfits[places] += (mean*mean + noise*noise) / float64(n)
		}
	}
	best := slices.Index(misfits, slices.Min(misfits))
	if faulty || misfits[0] > clearMisfit && misfits[0] > farBetter*misfits[best] {
		return best
	}
	return 0
}

// slipped reports whether the samples would be far smoother if they began a byte or so later.
func slipped(s Settings, probe []byte) bool {
	const farSmoother = 16
	low, padded := 0, true
	if s.Sample.BigEndian {
		low = s.Sample.Bytes - 1
	}
	for i := low; i < len(probe); i += s.Sample.Bytes {
		padded = padded && probe[i] == 0
	}
	if padded { // a narrow converter's empty low bytes would pass for smooth high ones
		return false
	}
	here := roughness(shares(s.Sample, probe), s.Channels)
	for shift := 1; shift < s.Sample.Bytes; shift++ {
		if farSmoother*roughness(shares(s.Sample, probe[shift:]), s.Channels) < here {
			return true
		}
	}
	return false
}

// smoothestChannels returns the stated number of channels, unless the values are far smoother as another.
func smoothestChannels(values []float64, stated int) int {
	const farSmoother, fewest = 3, 3
	best, least := stated, roughness(values, stated)/farSmoother
	for channels := fewest; channels <= MaxChannels; channels++ {
		// A multiple of the true count is about as smooth as it is.
		if r := roughness(values, channels); r < least && channels%stated != 0 {
			best, least = channels, 0.8*r
		}
	}
	return best
}

// roughness is the mean change from frame to frame.
func roughness(values []float64, channels int) float64 {
	if len(values) <= channels {
		return math.Inf(1)
	}
	var sum float64
	for i, v := range values[channels:] {
		sum += math.Abs(v - values[i])
	}
	return sum / float64(len(values)-channels)
}

// shares decodes samples as shares of full scale.
func shares(sample Sample, data []byte) []float64 {
	decoded := make([]float32, len(data)/sample.Bytes)
	sample.decode(decoded, data, 1)
	values := make([]float64, len(decoded))
	for i, v := range decoded {
		values[i] = bounded(v)
	}
	return values
}

// bounded tames what misread floats turn into.
func bounded(v float32) float64 {
	const limit = 1000
	if v >= -limit && v <= limit {
		return float64(v)
	}
	return math.Copysign(limit, float64(v))
}
