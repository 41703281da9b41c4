package sources

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/atomicfile"
	"panelwatch/sources/files"
)

// MaxLoadSamples is the most samples, over all sensors, that Load will hold.
const MaxLoadSamples = 1 << 26

// Load reads one short file whole, as Open would play it. Of several separate
// events, such as a hit and its rebounds, it returns the strongest.
func Load(path string, p *panel.Panel) (wave.Recording, error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	l := &loader{stop: stop}
	err := recordings{[]string{path}, Options{Panel: p}}.Run(ctx, l)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return wave.Recording{}, err
	}
	return l.Recording, nil
}

// loader is a sink that keeps the unbroken stretch with the most signal.
type loader struct {
	wave.Recording
	power   float64 // of the stretch that is kept
	stretch []float32
	stop    func(error)
}

func (l *loader) Begin(format wave.Format) error { l.Format = format; return nil }
func (l *loader) Link(wave.Link)                 {}

func (l *loader) Samples(b wave.Block) {
	if len(l.stretch)+len(b.Volts) > MaxLoadSamples {
		l.stop(fmt.Errorf("%s holds more than the %d samples allowed for one hit; trim it to the hit", l.Origin, MaxLoadSamples))
		return
	}
	l.stretch = append(l.stretch, b.Volts...)
}

func (l *loader) Break() {
	power := 0.0
	if n := len(l.stretch) - l.Channels; n > 0 {
		power = float64(vek32.Distance(l.stretch[:n], l.stretch[l.Channels:])) // of the changes, so that offset counts for nothing
	}
	if l.Volts == nil || power > l.power {
		l.Volts, l.stretch, l.power = l.stretch, l.Volts, power
	}
	l.stretch = l.stretch[:0]
}

// WriteWAV saves a recording of the panel's sensors so that Load, given the
// same panel, returns it: gain, polarity and channel order are put back.
func WriteWAV(path string, r wave.Recording, p *panel.Panel) error {
	raw, channels := Wired(r.Volts, p)
	return atomicfile.Write(path, files.EncodeWAV(raw, channels, WiredNames(p), r.RateHz, p.FullScaleVolts))
}

// WiredNames returns the names of Wired's channels, or nil if the panel picks none by name.
func WiredNames(p *panel.Panel) (names []string) {
	places, channels := wiring(p)
	for i, sensor := range p.Sensors {
		if sensor.Channel != "" && sensor.Channel != strconv.Itoa(places[i]+1) { // it is picked by name
			names = append(names, make([]string, channels-len(names))...)
			names[places[i]] = sensor.Channel
		}
	}
	return names
}

// Wired returns the sensors' interleaved volts as the panel's converter would see them.
func Wired(volts []float32, p *panel.Panel) (raw []float32, channels int) {
	places, channels := wiring(p)
	frames := len(volts) / len(p.Sensors)
	raw = make([]float32, frames*channels)
	for i, sensor := range p.Sensors {
		gain := float32(cmp.Or(sensor.Gain, 1) * float64(cmp.Or(sensor.Polarity, 1)))
		for frame := range frames {
			raw[frame*channels+places[i]] = volts[frame*len(places)+i] * gain
		}
	}
	return raw, channels
}

// wiring returns each sensor's place among the converter's channels. One that
// names its channel has no set place, and takes the first that is free.
func wiring(p *panel.Panel) (places []int, channels int) {
	places = slices.Repeat([]int{-1}, len(p.Sensors))
	for i, sensor := range p.Sensors {
		if number, err := strconv.Atoi(cmp.Or(sensor.Channel, strconv.Itoa(i+1))); err == nil && number >= 1 && number <= files.MaxChannels {
			places[i] = number - 1
		}
	}
	for i := range places {
		for free := 0; places[i] < 0; free++ {
			if !slices.Contains(places, free) {
				places[i] = free
			}
		}
	}
	return places, slices.Max(places) + 1
}
