// Package plate simulates a composite panel that is struck and heard by
// piezo sensors. It feeds the demo, the simulate command and the tests.
//
// The plate is a simply supported orthotropic rectangle, summed over its
// damped flexural modes with a correction for shear. The impactor is a mass
// on a Hertz spring, solved against the plate's own motion. The sensors read
// surface strain. The same Config and Hit always give the same samples.
package plate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Config describes a rig. Every field may be left zero. Rigs that differ only
// in rate, interference or dead sensors are the same physical panel.
type Config struct {
	Panel       *panel.Panel // default Layout(300, 200, 6)
	RateHz      float64      // default 200 kS/s
	ThicknessMM float64      // default 4
	Anisotropy  float64      // bending stiffness along x over that along y; default 1
	PeakVolts   float64      // what the default Hit reads at the centre; default a quarter of full scale
	LeakHz      float64      // the charge amplifiers' high-pass corner; default 10

	NoiseVolts     float64 // white, RMS; default PeakVolts/2000
	OffsetVolts    float64 // each channel gets its own, up to this
	HumVolts       float64 // mains, peak
	VibrationVolts float64 // airframe tones below 400 Hz, peak
	ScatterMM      float64 // standard deviation, on each axis, of where a hit really lands
	Dead           []int   // sensors, from 0, that give only noise

	Seed uint64 // sets the sensors' gains and all noise
}

// Plate is a simulated rig. It is safe for concurrent use.
type Plate struct {
	Config
	modes          []mode
	voltsPerStrain []float64 // one a sensor
}

// New builds a rig.
func New(c Config) *Plate {
	if c.Panel == nil {
		c.Panel = Layout(300, 200, 6)
	}
	c.RateHz = cmp.Or(c.RateHz, 200e3)
	c.ThicknessMM = cmp.Or(c.ThicknessMM, 4)
	c.Anisotropy = cmp.Or(c.Anisotropy, 1)
	c.LeakHz = cmp.Or(c.LeakHz, 10)
	c.PeakVolts = cmp.Or(c.PeakVolts, c.Panel.FullScaleVolts/4)
	c.NoiseVolts = cmp.Or(c.NoiseVolts, c.PeakVolts/2000)
	p := &Plate{Config: c}
	p.modes = p.findModes()
	p.setGains()
	return p
}

// setGains ranges the amplifiers as a technician would, on a trial hit, and
// leaves them unequal.
func (p *Plate) setGains() {
	trial := Hit{At: panel.Point{XMM: p.Panel.WidthMM / 2, YMM: p.Panel.HeightMM / 2}}
	strain := p.strain(trial.withDefaults(), solverHz, 0, int(0.005*solverHz))
	var peaks []float32
	for _, row := range strain {
		peaks = append(peaks, max(slices.Max(row), -slices.Min(row)))
	}
	slices.Sort(peaks)
	random := rand.New(rand.NewPCG(p.Seed, 1))
	for s := range strain {
		gain := (0.8 + 0.4*random.Float64()) * p.PeakVolts / float64(peaks[len(peaks)/2])
		if slices.Contains(p.Dead, s) {
			gain = 0
		}
		p.voltsPerStrain = append(p.voltsPerStrain, gain)
	}
}

// Format describes the rig's samples.
func (p *Plate) Format() wave.Format {
	n := len(p.Panel.Sensors)
	return wave.Format{
		Origin: "simulated", RateHz: p.RateHz, Channels: n,
		ClipVolts: slices.Repeat([]float32{float32(p.Panel.FullScaleVolts)}, n),
	}
}

// Layout returns a simulated panel with its sensors spaced round it.
func Layout(widthMM, heightMM float64, sensors int) *panel.Panel {
	p := panel.Layout(widthMM, heightMM, sensors)
	p.Name = "simulated"
	return p
}
