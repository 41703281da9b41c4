package detect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/detect"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

// tape is a sink that keeps a stream.
type tape struct{ wave.Recording }

func (t *tape) Begin(format wave.Format) error { t.Format = format; return nil }
func (t *tape) Samples(b wave.Block)           { t.Volts = append(t.Volts, b.Volts...) }
func (t *tape) Break()                         {}
func (t *tape) Link(wave.Link)                 {}

func record(t testing.TB, rig *plate.Plate, lengthS float64, events ...plate.Event) wave.Recording {
	t.Helper()
	var out tape
	if err := (plate.Stream{Plate: rig, Events: slices.Values(events), LengthS: lengthS}).Run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.Recording
}

// at returns a hit somewhere off the rig's axes.
func at(rig *plate.Plate, timeS float64, hit plate.Hit) plate.Event {
	hit.At = plate.Anywhere(rig.Panel, 1, uint64(1000*timeS))[0]
	return plate.Event{TimeS: timeS, Hit: hit}
}

// triggers returns the settings of a bare panel, and those learnt from a rig.
func triggers(rig *plate.Plate) []detect.Settings {
	var references []wave.Recording
	for _, hit := range plate.Campaign(plate.Grid(rig.Panel, 2, 2), 1) {
		references = append(references, rig.Record(hit))
	}
	return []detect.Settings{{}, detect.Learn(rig.Panel, references)}
}

var hangar = plate.New(plate.Config{RateHz: 48e3, OffsetVolts: 1, HumVolts: 0.1, VibrationVolts: 0.05})

// feed passes the frames [from, to) of a recording in blocks.
func feed(d *detect.Detector, r wave.Recording, from, to, blockFrames int) {
	for start := from; start < to; start += blockFrames {
		d.Samples(wave.Block{Start: int64(start), Volts: r.Volts[start*r.Channels : min(start+blockFrames, to)*r.Channels]})
	}
}

func collector(p *panel.Panel, format wave.Format) (*detect.Detector, *[]*wave.Capture) {
	captures := new([]*wave.Capture)
	return detect.New(p, detect.Settings{}, format, func(c *wave.Capture) { *captures = append(*captures, c) }), captures
}

func TestEachHitIsFoundOnceOnAnyPanel(t *testing.T) {
	kinds := []plate.Hit{{}, {MassKG: 0.01, HeightMM: 10}, {MassKG: 5, HeightMM: 20}, {MassKG: 1, HeightMM: 1000}, {Tip: plate.Soft}}
	for name, config := range map[string]plate.Config{
		"3 sensors, thin and anisotropic": {Panel: plate.Layout(600, 400, 3), RateHz: 48e3, ThicknessMM: 2, Anisotropy: 3},
		"32 sensors":                      {Panel: plate.Layout(500, 400, 32), RateHz: 20e3},
		"8 kS/s":                          {RateHz: 8e3},
		"offset, hum and vibration":       hangar.Config,
		"one sensor dead":                 {Panel: plate.Layout(200, 150, 4), RateHz: 96e3, Dead: []int{1}},
	} {
		t.Run(name, func(t *testing.T) {
			rig := plate.New(config)
			var events []plate.Event
			var wantS []float64
			for i, kind := range kinds {
				wantS = append(wantS, 0.2+0.5*float64(i))
				events = append(events, at(rig, wantS[i], kind))
			}
			stream := record(t, rig, 2.5, events...)
			for _, settings := range triggers(rig) {
				wantTimes(t, detect.Captures(rig.Panel, settings, stream), 0.002, wantS...)
				for _, event := range events {
					wantTimes(t, detect.Captures(rig.Panel, settings, rig.Record(event.Hit)), 0.002, plate.ContactS)
				}
			}
		})
	}
}

func TestASourceMayHaveAnotherRateThanTheReferences(t *testing.T) {
	settings := triggers(plate.New(plate.Config{RateHz: 200e3}))[1]
	for _, rateHz := range []float64{11025, 2e6} {
		rig := plate.New(plate.Config{RateHz: rateHz})
		wantTimes(t, detect.Captures(rig.Panel, settings, record(t, rig, 0.2, at(rig, 0.12, plate.Hit{HeightMM: 5}))), 0.001, 0.12)
	}
}

func TestAPaddedWeightIsNotMissed(t *testing.T) {
	padded := plate.Hit{MassKG: 5, Tip: 2e5}
	quiet := plate.New(plate.Config{RateHz: 48e3})
	for _, rig := range []*plate.Plate{quiet, hangar} {
		for _, settings := range triggers(rig) {
			wantTimes(t, detect.Captures(rig.Panel, settings, record(t, rig, 1, at(rig, 0.3, padded))), 0.02, 0.3)
			wantTimes(t, detect.Captures(rig.Panel, settings, rig.Record(at(rig, 0, padded).Hit)), 0.02, plate.ContactS)
		}
	}
}

func TestASlowSoftBlowIsNotMissedWhereverItFalls(t *testing.T) {
	rig := plate.New(plate.Config{Panel: plate.Layout(400, 400, 4), ThicknessMM: 6, RateHz: 48e3, PeakVolts: 1.5})
	for _, settings := range triggers(rig) {
		for _, blow := range []plate.Hit{{MassKG: 1, HeightMM: 5, Tip: plate.Soft}, {MassKG: 20, HeightMM: 0.5, Tip: plate.Soft}} {
			wantTimes(t, detect.Captures(rig.Panel, settings, rig.Record(at(rig, 0, blow).Hit)), 0.02, plate.ContactS)
			for _, timeS := range []float64{0.02, 0.085, 0.11, 0.4} {
				wantTimes(t, detect.Captures(rig.Panel, settings, record(t, rig, 0.8, at(rig, timeS, blow))), 0.03, timeS)
			}
		}
	}
}

func TestAShortFileGivesItsOneHitOrNone(t *testing.T) {
	rig := plate.New(plate.Config{RateHz: 20e3})
	hit, noise := rig.Record(at(rig, 0, plate.Hit{}).Hit), record(t, rig, plate.RecordingS)
	for _, settings := range triggers(rig) {
		for _, gain := range []float32{1. / 30, 1, 30} {
			for _, frames := range [][2]int{{0, 900}, {72, 104}, {60, 130}} {
				for want, r := range []wave.Recording{noise, hit} {
					r.Volts = vek32.MulNumber(r.Volts[frames[0]*r.Channels:frames[1]*r.Channels], gain)
					if got := len(detect.Captures(rig.Panel, settings, r)); got != want {
						t.Errorf("frames %v at a gain of %g give %d hits, want %d", frames, gain, got, want)
					}
				}
			}
		}
	}
}

func TestAHardHitInsideARingDownIsCaught(t *testing.T) {
	for _, laterS := range []float64{0.008, 0.02, 0.045} {
		stream := record(t, hangar, 0.4, at(hangar, 0.2, plate.Hit{HeightMM: 20}), at(hangar, 0.2+laterS, plate.Hit{MassKG: 0.2, HeightMM: 400}))
		captures := detect.Captures(hangar.Panel, detect.Settings{}, stream)
		wantTimes(t, captures, 0.001, 0.2, 0.2+laterS)
		if first, second := captures[0], captures[1]; laterS < 0.03 && (!first.CutShort || !second.InRingDown) {
			t.Errorf("%g s apart: cut short %v, in ring-down %v", laterS, first.CutShort, second.InRingDown)
		}
	}
}

func TestTwentyHitsASecondAreAllFound(t *testing.T) {
	var events []plate.Event
	var wantS []float64
	for i := range 40 {
		wantS = append(wantS, 0.2+0.05*float64(i))
		events = append(events, at(hangar, wantS[i], plate.Hit{}))
	}
	wantTimes(t, detect.Captures(hangar.Panel, detect.Settings{}, record(t, hangar, 3, events...)), 0.001, wantS...)
}

func TestBlockSizeChangesNothing(t *testing.T) {
	stream := record(t, hangar, 1, at(hangar, 0.05, plate.Hit{}), at(hangar, 0.3, plate.Hit{HeightMM: 10}),
		at(hangar, 0.32, plate.Hit{HeightMM: 900}), at(hangar, 0.7, plate.Hit{MassKG: 5, Tip: 2e5}), at(hangar, 0.995, plate.Hit{}))
	want := detect.Captures(hangar.Panel, detect.Settings{}, stream)
	wantTimes(t, want, 0.02, 0.05, 0.3, 0.32, 0.7, 0.995)
	for _, blockFrames := range []int{1, 7, 48, 121, 2049, 30000} {
		d, got := collector(hangar.Panel, stream.Format)
		feed(d, stream, 0, 48000, blockFrames)
		if d.Break(); !reflect.DeepEqual(*got, want) {
			t.Errorf("blocks of %d frames give other captures", blockFrames)
		}
	}
}

func TestAHitCutShortIsReportedAtTheBreak(t *testing.T) {
	stream := record(t, hangar, 0.3, at(hangar, 0.2, plate.Hit{}))
	for _, heardS := range []float64{0.0004, 0.001, 0.005, 0.02} {
		d, got := collector(hangar.Panel, stream.Format)
		feed(d, stream, 0, int((0.2+heardS)*stream.RateHz), 100)
		d.Break()
		if wantTimes(t, *got, 0.001, 0.2); !(*got)[0].CutShort {
			t.Errorf("%g s of a hit is not called cut short", heardS)
		}
	}
}

func TestAGapIsNeverAHit(t *testing.T) {
	stream, random := record(t, hangar, 4), rand.New(rand.NewPCG(1, 1))
	d, got := collector(hangar.Panel, stream.Format)
	for from := 0; from < 180000; {
		to := from + 1 + random.IntN([]int{10, 200, 6000}[random.IntN(3)])
		for i, shift := from*stream.Channels, float32(random.NormFloat64()); i < to*stream.Channels; i++ {
			stream.Volts[i] += shift // an amplifier may come back at another offset
		}
		feed(d, stream, from, to, 120)
		from = to + 1 + random.IntN([]int{3, 500, 500, 15000}[random.IntN(4)])
	}
	d.Break()
	wantTimes(t, *got, 0)
}

func TestAGapInsideAHitLeavesOneHit(t *testing.T) {
	stream := record(t, hangar, 0.6, at(hangar, 0.2, plate.Hit{}))
	for _, fromS := range []float64{0.198, 0.1995, 0.201, 0.206, 0.22} {
		d, got := collector(hangar.Panel, stream.Format)
		feed(d, stream, 0, int(fromS*stream.RateHz), 120)
		feed(d, stream, int((fromS+0.003)*stream.RateHz), 28800, 120)
		d.Break()
		if wantTimes(t, *got, 0.004, 0.2); !(*got)[0].CutShort {
			t.Errorf("a gap at %g s does not cut the hit short", fromS)
		}
	}
}

func TestAFilledDropoutCutsAHitShort(t *testing.T) {
	for _, gapS := range [][2]float64{{0.199, 0.203}, {0.2003, 0.2013}, {0.202, 0.23}} {
		for _, held := range []float32{0, 1} {
			r := record(t, hangar, 0.3, at(hangar, 0.2, plate.Hit{}))
			for i := int(gapS[0]*r.RateHz) * r.Channels; i < int(gapS[1]*r.RateHz)*r.Channels; i++ {
				r.Volts[i] = held * r.Volts[i-r.Channels]
			}
			if c := detect.Captures(hangar.Panel, detect.Settings{}, r); len(c) == 0 || !c[0].CutShort && !c[0].IsClipped() { // a held peak is a flat top
				t.Errorf("a dropout over %v s, holding %g times the last frame, is not noticed in %d captures", gapS, held, len(c))
			}
		}
	}
}

func TestGlitchesAreNotHits(t *testing.T) {
	for name, glitch := range map[string]func(frame, channel int, volts float32) float32{
		"a spike": func(frame, _ int, v float32) float32 { return v + 5*within(frame, 0, 1) },
		"a step":  func(frame, _ int, v float32) float32 { return v + 3*within(frame, 0, 1<<30) },
		"a burst of spikes": func(frame, _ int, v float32) float32 {
			return v + 2*within(frame, 0, 500)*within(frame%37, 0, 1)
		},
		"3 frames filled with zeros":    func(frame, _ int, v float32) float32 { return v * (1 - within(frame, 0, 3)) },
		"120 frames filled with zeros":  func(frame, _ int, v float32) float32 { return v * (1 - within(frame, 0, 120)) },
		"5000 frames filled with zeros": func(frame, _ int, v float32) float32 { return v * (1 - within(frame, 0, 5000)) },
		"one lead crackling": func(frame, channel int, v float32) float32 {
			return v + within(frame, 0, 900)*within(channel, 2, 3)*float32(math.Sin(float64(frame*frame)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			stream := record(t, hangar, 1, at(hangar, 0.8, plate.Hit{}))
			for i, v := range stream.Volts {
				stream.Volts[i] = glitch(i/stream.Channels-14411, i%stream.Channels, v)
			}
			wantTimes(t, detect.Captures(hangar.Panel, detect.Settings{}, stream), 0.001, 0.8)
		})
	}
}

// within is 1 from one value up to another, and otherwise 0.
func within(i, from, to int) float32 {
	if i >= from && i < to {
		return 1
	}
	return 0
}

func TestAMachineSwitchedOnIsNotAHit(t *testing.T) {
	quiet := plate.New(plate.Config{RateHz: 48e3})
	for _, riseS := range []float64{1e-4, 0.02, 0.5} {
		stream := record(t, quiet, 2, at(quiet, 1.7, plate.Hit{}))
		for i := range stream.Volts {
			timeS := float64(i/stream.Channels)/stream.RateHz - 0.5
			stream.Volts[i] += float32(min(max(timeS/riseS, 0), 1) * 0.1 * math.Sin(2*math.Pi*400*timeS+float64(i%stream.Channels)))
		}
		for _, settings := range triggers(quiet) {
			wantTimes(t, detect.Captures(quiet.Panel, settings, stream), 0.001, 1.7)
		}
	}
}

func TestAFaintHitThatRingsLongIsStillAHit(t *testing.T) {
	quiet := plate.New(plate.Config{RateHz: 48e3})
	stream := record(t, quiet, 2)
	for i := 24000 * stream.Channels; i < len(stream.Volts); i++ {
		timeS := float64(i/stream.Channels)/stream.RateHz - 0.5
		stream.Volts[i] += float32(0.1 * math.Exp(-timeS/0.25) * math.Sin(2*math.Pi*400*timeS))
	}
	wantTimes(t, detect.Captures(quiet.Panel, detect.Settings{}, stream), 0.002, 0.5)
}

func TestNoiseAfterDigitalSilenceIsNotAHit(t *testing.T) {
	stream := record(t, hangar, 3, at(hangar, 2.7, plate.Hit{}))
	clear(stream.Volts[:2*48000*stream.Channels])
	wantTimes(t, detect.Captures(hangar.Panel, detect.Settings{}, stream), 0.002, 2.7)
}

func TestAnHourOfNoiseHumAndVibrationRaisesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("an hour of samples")
	}
	const rateHz, channels, blockFrames = 8000, 4, 800
	p := panel.Layout(300, 200, channels)
	d, got := collector(p, wave.Format{RateHz: rateHz, Channels: channels})
	random := rand.New(rand.NewPCG(2, 2))
	// Random vibration rings a lightly damped mode, whose level swells and fades like an engine's.
	pole, mode, mains := 0.995*complex(math.Cos(0.3), math.Sin(0.3)), complex(0, 0), complex(0.1, 0)
	turn := complex(math.Cos(2*math.Pi*50/rateHz), math.Sin(2*math.Pi*50/rateHz))
	block := make([]float32, blockFrames*channels)
	for start := 0; start < 3600*rateHz; start += blockFrames {
		drive := 0.002 * (1.2 + math.Sin(float64(start)/rateHz/3))
		for i := 0; i < len(block); i += channels {
			bits := random.Uint64()
			mode, mains = pole*mode+complex(drive*random.NormFloat64(), 0), mains*turn
			for channel, shake := range [channels]float64{real(mode), imag(mode), -real(mode) / 2, real(mode) + imag(mode)} {
				noise := float64(int8(bits>>(16*channel))) + float64(int8(bits>>(16*channel+8)))
				block[i+channel] = float32(0.5 + real(mains) + shake + 2e-5*noise)
			}
		}
		d.Samples(wave.Block{Start: int64(start), Volts: block})
	}
	wantTimes(t, *got, 0)
}

func TestACoarseConverterFlickeringIsNotAHit(t *testing.T) {
	rig := plate.New(plate.Config{RateHz: 10e3, NoiseVolts: 0.003, OffsetVolts: 0.3})
	stream := record(t, rig, 20, at(rig, 19, plate.Hit{}))
	for i, v := range stream.Volts {
		stream.Volts[i] = float32(math.Round(float64(v)*51.2) / 51.2) // 10 bits
	}
	captures := detect.Captures(rig.Panel, detect.Settings{}, stream)
	if wantTimes(t, captures, 0.001, 19); captures[0].IsClipped() || captures[0].CutShort {
		t.Error("its steps are taken for clipping or a dropout")
	}
}

func TestACaptureHasItsPreTriggerAndNoOffset(t *testing.T) {
	rig := plate.New(plate.Config{OffsetVolts: 2})
	c := detect.Captures(rig.Panel, detect.Settings{}, record(t, rig, 0.3, at(rig, 0.2, plate.Hit{})))[0]
	if beforeS, afterS := float64(c.Trigger)/c.RateHz, float64(c.Len()-c.Trigger)/c.RateHz; beforeS != 0.002 || afterS != 0.0375 || c.CutShort || c.IsClipped() {
		t.Errorf("%g s before and %g s after the trigger; cut short %v, clipped %v", beforeS, afterS, c.CutShort, c.IsClipped())
	}
	for channel, row := range c.Volts {
		if noise := detect.NoiseBefore(c, channel); math.Abs(float64(row[0])) > 0.01 || math.Abs(noise/rig.NoiseVolts-1) > 0.2 {
			t.Errorf("channel %d starts at %g V with %g V of noise", channel, row[0], noise)
		}
	}
}

func TestClippingIsFoundAtTheConverterOrBelowIt(t *testing.T) {
	for _, railVolts := range []float32{10, 3.3} {
		r := hangar.Record(at(hangar, 0, plate.Hit{MassKG: 0.5, HeightMM: 2000}).Hit)
		for i, v := range r.Volts {
			r.Volts[i] = min(max(v, -railVolts), railVolts)
		}
		c := detect.Captures(hangar.Panel, detect.Settings{}, r)[0]
		saved := detect.Captures(hangar.Panel, detect.Settings{}, detect.Recording(hangar.Panel, c))[0]
		if !c.IsClipped() || !saved.IsClipped() {
			t.Errorf("at %g V: clipped %v, and once saved %v", railVolts, c.IsClipped(), saved.IsClipped())
		}
	}
}

func TestSamplesWellBeyondFullScaleAreNotClipped(t *testing.T) {
	r := hangar.Record(at(hangar, 0, plate.Hit{}).Hit)
	vek32.MulNumber_Inplace(r.Volts, 100)
	if c := detect.Captures(hangar.Panel, detect.Settings{}, r)[0]; c.IsClipped() {
		t.Errorf("clipped at %v", c.Clipped)
	}
}

func TestAChannelsDelayIsTakenOutOnce(t *testing.T) {
	const lateFrames = 4
	rig := plate.New(plate.Config{})
	r := rig.Record(at(rig, 0, plate.Hit{}).Hit)
	for i := 0; i+lateFrames*r.Channels < len(r.Volts); i += r.Channels {
		r.Volts[i+1] = r.Volts[i+lateFrames*r.Channels] // sensor 2 is sensor 1, sampled late
	}
	p := panel.Layout(300, 200, 6)
	p.Sensors[1].DelayUS = lateFrames / r.RateHz * 1e6
	c := detect.Captures(p, detect.Settings{}, r)[0]
	saved := detect.Captures(p, detect.Settings{}, detect.Recording(p, c))[0]
	for _, c := range []*wave.Capture{c, saved} {
		for i := c.Trigger; i < c.Trigger+400; i++ {
			if math.Abs(float64(c.Volts[0][i]-c.Volts[1][i])) > 0.01 {
				t.Fatalf("sample %d is %g V and %g V", i, c.Volts[0][i], c.Volts[1][i])
			}
		}
	}
}

func BenchmarkQuietStream(b *testing.B) {
	for _, size := range []struct{ channels, rateKHz int }{{6, 48}, {6, 200}, {8, 2000}, {32, 200}} {
		b.Run(fmt.Sprintf("%dx%dk", size.channels, size.rateKHz), func(b *testing.B) {
			rig := plate.New(plate.Config{Panel: plate.Layout(300, 200, size.channels), RateHz: 1e3 * float64(size.rateKHz)})
			block := wave.Block{Volts: record(b, rig, 8192/rig.RateHz).Volts}
			d, _ := collector(rig.Panel, rig.Format())
			b.ReportAllocs()
			for b.Loop() {
				d.Samples(block)
				block.Start += int64(len(block.Volts) / size.channels)
			}
			b.ReportMetric(float64(block.Start)*float64(size.channels)/b.Elapsed().Seconds()/1e6, "Msamples/s")
		})
	}
}
