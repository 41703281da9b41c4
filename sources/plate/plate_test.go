package plate

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
)

var (
	quiet  = sync.OnceValue(func() *Plate { return New(Config{NoiseVolts: 1e-7}) })
	middle = panel.Point{XMM: 140, YMM: 90}
)

// after returns a sensor's volts between two times from contact.
func after(c *wave.Capture, sensor int, fromS, toS float64) []float64 {
	return dsp.Widen(c.Volts[sensor][int((ContactS+fromS)*c.RateHz):int((ContactS+toS)*c.RateHz)])
}

func peak(x []float64) float64 { return floats.Norm(x, math.Inf(1)) }

// ringingHz returns the strongest frequency of the late ringing, between two bounds.
func ringingHz(c *wave.Capture, fromHz, toHz float64) (best float64) {
	x, most := after(c, 1, 0.01, 0.04), 0.0
	for hz := fromHz; hz < toHz; hz++ {
		var re, im float64
		for i := 0; i < len(x); i += 10 {
			sin, cos := math.Sincos(2 * math.Pi * hz * float64(i) / c.RateHz)
			v := x[i] * math.Pow(math.Sin(math.Pi*float64(i)/float64(len(x))), 2)
			re, im = re+v*cos, im+v*sin
		}
		if amplitude := math.Hypot(re, im); amplitude > most {
			best, most = hz, amplitude
		}
	}
	return best
}

func TestFirstModeMatchesPlateTheory(t *testing.T) {
	const h = 0.004
	bending := youngPa * h * h * h / (12 * (1 - poisson*poisson))
	hz := math.Pi / 2 * (1/0.09 + 1/0.04) * math.Sqrt(bending/(densityKGM3*h))
	cold := ringingHz(quiet().Capture(Hit{At: middle}), 300, 500)
	expect.Near(t, "the first mode", cold, hz, 0.02)
	warm := ringingHz(quiet().Capture(Hit{At: middle, WarmerC: 50}), 300, 500)
	expect.Near(t, "its fall over 50 °C", 1-warm/cold, softeningPerC*50/2, 0.2)
}

// strip has a sensor 300 mm from a place along x, and another as far along y.
func strip(anisotropy float64) (*Plate, Hit) {
	p := &panel.Panel{WidthMM: 900, HeightMM: 900, FullScaleVolts: 10, Sensors: []panel.Sensor{{XMM: 600, YMM: 300}, {XMM: 300, YMM: 600}, {XMM: 400, YMM: 300}}}
	return New(Config{Panel: p, Anisotropy: anisotropy, NoiseVolts: 1e-7}), Hit{At: panel.Point{XMM: 300, YMM: 300}, MassKG: 0.005}
}

// arrivalS returns when the signal above a frequency first reaches a third of its early peak.
func arrivalS(c *wave.Capture, sensor int, aboveHz float64) float64 {
	x := after(c, sensor, 0, 0.0012)
	dsp.HighPass(aboveHz, c.RateHz).Apply(x)
	dsp.LowPass(2*aboveHz, c.RateHz).Apply(x)
	level := peak(x) / 3
	return float64(slices.IndexFunc(x, func(v float64) bool { return math.Abs(v) > level })) / c.RateHz
}

func TestWavesDisperseAndTakeTime(t *testing.T) {
	p, hit := strip(1)
	c := p.Capture(hit)
	high, low := arrivalS(c, 0, 8000), arrivalS(c, 0, 1000)
	if high < p.TravelS(hit, 0) || low < 1.4*high {
		t.Errorf("8 kHz arrives at %.0f µs and 1 kHz at %.0f µs", 1e6*high, 1e6*low)
	}
	if early := peak(after(c, 0, -ContactS, p.TravelS(hit, 0)-1e-5)); early > 1e-5 {
		t.Errorf("%g V comes before the wavefront", early)
	}
	if near := arrivalS(c, 2, 8000); near > high/2 {
		t.Errorf("a third of the way takes %.0f µs of %.0f", 1e6*near, 1e6*high)
	}
	expect.Near(t, "the arrival along y", arrivalS(c, 1, 8000), high, 0.03)

	p, hit = strip(3)
	if c = p.Capture(hit); arrivalS(c, 0, 3000) > 0.9*arrivalS(c, 1, 3000) {
		t.Error("waves are no faster along the stiff direction")
	}
}

func TestRingingDiesAway(t *testing.T) {
	c := quiet().Capture(Hit{At: middle})
	level := func(fromS float64) float64 {
		x := after(c, 1, 0, 0.04)
		dsp.HighPass(200, c.RateHz).Apply(x)
		return floats.Norm(x[int(fromS*c.RateHz):][:int(0.01*c.RateHz)], 2)
	}
	expect.Near(t, "the late decay rate", math.Log(level(0.02)/level(0.03))/0.01, decayHz(quiet().modes[0].omega), 0.15)
}

func TestForceFollowsMassHeightAndTip(t *testing.T) {
	p := quiet()
	for _, h := range []Hit{{}, {MassKG: 0.01}, {MassKG: 5}, {Tip: Soft}, {AngleDeg: 30}} {
		h.At = middle
		f, label := p.Force(h), h.Label()
		// The impactor stops at the least, and at the most leaves as fast as it came.
		rebound := floats.Sum(f.Newtons)/f.RateHz/math.Sqrt(2*label.NormalJ()*label.MassKG) - 1
		if rebound < 0 || rebound > 1 || slices.Min(f.Newtons) < 0 {
			t.Errorf("%+v rebounds at %.2f of its speed", h, rebound)
		}
	}
	heavy, heavier := p.Force(Hit{At: middle, MassKG: 4, HeightMM: 10}), p.Force(Hit{At: middle, MassKG: 16, HeightMM: 2.5})
	expect.Near(t, "the contact of four times the mass", heavier.ContactMS(), 2*heavy.ContactMS(), 0.05)
	expect.Near(t, "its peak at the same energy", heavier.PeakN(), heavy.PeakN(), 0.1)

	// A tip far softer than the plate gives Hertz's contact with a rigid wall.
	const massKG, stiffness = 0.01, 1e5
	speed := math.Sqrt(2 * gravity * 0.1)
	dent := math.Pow(1.25*massKG*speed*speed/stiffness, 0.4)
	soft := p.Force(Hit{At: middle, MassKG: massKG, Tip: stiffness})
	expect.Near(t, "a soft contact", soft.ContactMS(), 1000*2.943*dent/speed, 0.02)
	expect.Near(t, "its peak", soft.PeakN(), stiffness*math.Pow(dent, 1.5), 0.02)
}

func TestVoltsFollowTheNormalSpeed(t *testing.T) {
	volts := func(h Hit) float64 {
		h.At = middle
		return floats.Norm(after(quiet().Capture(h), 1, 0, 0.02), 2)
	}
	expect.Near(t, "four times the height", volts(Hit{HeightMM: 200}), 2*volts(Hit{HeightMM: 50}), 0.08)
	expect.Near(t, "twice the height at 45°", volts(Hit{HeightMM: 200, AngleDeg: 45}), volts(Hit{}), 1e-3)
}

func TestRatesAgree(t *testing.T) {
	hit := Hit{At: middle, Tip: Soft}
	want := peak(after(quiet().Capture(hit), 1, 0, 0.01))
	for _, rateHz := range []float64{44.1e3, 2e6} {
		expect.Near(t, "the peak", peak(after(New(Config{RateHz: rateHz, NoiseVolts: 1e-7}).Capture(hit), 1, 0, 0.01)), want, 0.01)
	}
}

func TestRepeatsExactlyButTakesDiffer(t *testing.T) {
	config, hit := Config{RateHz: 48e3, ScatterMM: 1, HumVolts: 0.01}, Hit{At: middle}
	first := New(config).Record(hit).Volts
	if !slices.Equal(first, New(config).Record(hit).Volts) {
		t.Error("the same hit gave other samples")
	}
	if slices.Equal(first, New(config).Record(Hit{At: middle, Take: 1}).Volts) {
		t.Error("another take gave the same samples")
	}
}

func TestDeadSensorsAndClipping(t *testing.T) {
	p := New(Config{RateHz: 48e3, Dead: []int{2}})
	c := p.Capture(Hit{At: middle, HeightMM: 20_000})
	if dead := peak(dsp.Widen(c.Volts[2])); dead > 6*p.NoiseVolts || len(c.Clipped[2]) > 0 {
		t.Errorf("the dead sensor gave %g V", dead)
	}
	if len(c.Clipped[0]) == 0 || peak(dsp.Widen(c.Volts[0])) > 10.01 {
		t.Error("a very hard hit did not clip at full scale")
	}
}

// tape keeps a stream.
type tape struct {
	volts  []float32
	frames int64
	broken bool
	each   func()
}

func (*tape) Begin(wave.Format) error { return nil }
func (*tape) Link(wave.Link)          {}
func (s *tape) Break()                { s.broken = true }
func (s *tape) Samples(b wave.Block) {
	if b.Start == s.frames {
		s.volts, s.frames = append(s.volts, b.Volts...), s.frames+int64(len(b.Volts)/6)
	}
	if s.each != nil {
		s.each()
	}
}

func TestAStreamIsTheSumOfItsHits(t *testing.T) {
	p := quiet()
	hits := []Hit{{At: middle}, {At: panel.Point{XMM: 200, YMM: 60}, MassKG: 0.2}}
	var got tape
	if err := (Stream{Plate: p, Events: Spaced(hits, ContactS, 0.015), LengthS: RecordingS}).Run(t.Context(), &got); err != nil {
		t.Fatal(err)
	}
	want := p.Record(hits[0]).Volts
	if len(got.volts) != len(want) || !got.broken {
		t.Fatalf("%d unbroken samples, want %d and a break", len(got.volts), len(want))
	}
	second, late := p.Record(hits[1]).Volts, 6*int(0.015*p.RateHz)
	for i, v := range want {
		if i >= late {
			v += second[i-late]
		}
		if math.Abs(float64(got.volts[i]-v)) > 0.02 {
			t.Fatalf("sample %d is %g V, want %g", i, got.volts[i], v)
		}
	}
}

func TestAnEndlessStreamStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got := tape{each: cancel}
	if err := (Stream{Plate: quiet(), Paced: true}).Run(ctx, &got); !errors.Is(err, context.Canceled) || !got.broken {
		t.Errorf("got %v, broken %t", err, got.broken)
	}
}

func BenchmarkRecord(b *testing.B) {
	p := quiet()
	for b.Loop() {
		p.Record(Hit{At: middle})
	}
}

// BenchmarkQuietSecond is a second of the papers' rig: 8 channels at 2 MS/s.
func BenchmarkQuietSecond(b *testing.B) {
	stream := Stream{Plate: New(Config{Panel: Layout(300, 200, 8), RateHz: 2e6}), LengthS: 1}
	for b.Loop() {
		if err := stream.Run(b.Context(), &tape{frames: -1}); err != nil {
			b.Fatal(err)
		}
	}
}
