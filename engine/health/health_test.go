package health_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/detect"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

var rig = plate.New(plate.Config{RateHz: 48e3})

var calibrated = sync.OnceValue(func() health.Baseline {
	return health.Fit(rig.Panel, rig.References(plate.Campaign(plate.Grid(rig.Panel, 3, 3), 1)))
})

// listen gives a monitor some seconds of idle signal, in which each channel has its own noise.
func listen(m *health.Monitor, settings detect.Settings, seconds float64, volts func(channel int, noise float64) float64) {
	const blockFrames = 4800
	format, random := rig.Format(), rand.New(rand.NewPCG(1, 1))
	d := detect.New(rig.Panel, settings, format, func(*wave.Capture) {})
	block, levels := make([]float32, blockFrames*format.Channels), make([]detect.Level, format.Channels)
	for start := 0; start < int(seconds*format.RateHz); start += blockFrames {
		for i := range block {
			block[i] = float32(min(volts(i%format.Channels, rig.NoiseVolts*random.NormFloat64()), 10))
		}
		d.Samples(wave.Block{Start: int64(start), Volts: block})
		d.ReadLevels(levels)
		m.Idle(levels)
	}
}

func sound(_ int, noise float64) float64 { return 0.5 + noise }

// third alters only the third channel.
func third(alter func(noise float64) float64) func(int, float64) float64 {
	return func(channel int, noise float64) float64 {
		if channel == 2 {
			return alter(noise)
		}
		return sound(channel, noise)
	}
}

func wantFaults(t *testing.T, m *health.Monitor, want string) {
	t.Helper()
	var faults []string
	for _, s := range m.Sensors() {
		if s.Fault != "" {
			faults = append(faults, s.Name+" "+string(s.Fault))
			if !strings.Contains(s.Detail, ";") {
				t.Errorf("%s has no remedy in %q", s.Name, s.Detail)
			}
		}
	}
	if got := strings.Join(faults, ", "); got != want {
		t.Fatalf("the faults are %q, want %q", got, want)
	}
}

func TestIdleFaultsAreNamedAndClear(t *testing.T) {
	for name, c := range map[string]struct {
		alter func(float64) float64
		want  string
	}{
		"silent":           {func(float64) float64 { return 0.5 }, "S3 flat"},
		"all but silent":   {func(noise float64) float64 { return noise / 50 }, "S3 flat"},
		"noisy":            {func(noise float64) float64 { return 15 * noise }, "S3 noisy"},
		"at the rail":      {func(noise float64) float64 { return 10 + noise }, "S3 saturated"},
		"a little noisier": {func(noise float64) float64 { return 2.5 * noise }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			for _, baseline := range []health.Baseline{{}, calibrated()} {
				m := health.NewMonitor(rig.Panel, baseline)
				listen(m, detect.Settings{}, 1.2, third(c.alter))
				wantFaults(t, m, c.want)
				listen(m, detect.Settings{}, 4, sound)
				wantFaults(t, m, "")
			}
		})
	}
}

func TestASilentRigIsNotSound(t *testing.T) {
	m := health.NewMonitor(rig.Panel, calibrated())
	listen(m, detect.Settings{}, 1.2, func(int, float64) float64 { return 0 })
	wantFaults(t, m, "S1 flat, S2 flat, S3 flat, S4 flat, S5 flat, S6 flat")
}

func TestNoiseThatHidesLightHitsIsAFault(t *testing.T) {
	m := health.NewMonitor(rig.Panel, calibrated())
	settings := detect.Settings{HitVolts: [2]float64{0.5, 1}}
	listen(m, settings, 1.2, func(_ int, noise float64) float64 { return 8 * noise })
	wantFaults(t, m, "")
	listen(m, settings, 1.2, func(_ int, noise float64) float64 { return 100 * noise })
	wantFaults(t, m, "S1 noisy, S2 noisy, S3 noisy, S4 noisy, S5 noisy, S6 noisy")
}

func TestNoiseIsShownAgainstTheTriggerLevel(t *testing.T) {
	m := health.NewMonitor(rig.Panel, health.Baseline{})
	listen(m, detect.Settings{}, 1, sound)
	for _, s := range m.Sensors() {
		if share := s.NoiseVolts / rig.NoiseVolts; share < 0.8 || share > 1.2 || s.TriggerVolts < 10*s.NoiseVolts || s.TriggerVolts > 40*s.NoiseVolts {
			t.Errorf("%+v, with %g V of noise", s, rig.NoiseVolts)
		}
	}
}

func TestMostSensorsMayBeWeakAtOnce(t *testing.T) {
	for weak, want := range map[int]string{3: "S1 weak, S2 weak, S3 weak", 4: "S1 weak, S2 weak, S3 weak, S4 weak"} {
		m := health.NewMonitor(rig.Panel, calibrated())
		for _, hit := range plate.Campaign(plate.Anywhere(rig.Panel, 6, 1), 1) {
			c := rig.Capture(hit)
			for _, row := range c.Volts[:weak] {
				vek32.MulNumber_Inplace(row, 0.25)
			}
			m.Hit(&impact.Impact{Position: &panel.Estimate{Point: hit.At}, Sensors: make([]impact.Reading, len(c.Volts))}, c)
		}
		wantFaults(t, m, want)
	}
}

var lastID int64

// strike gives a monitor a located hit, with the third sensor's signal scaled.
func strike(m *health.Monitor, hit plate.Hit, gain float32, alter func(*impact.Impact)) int64 {
	c := rig.Capture(hit)
	for i := range c.Volts[2] {
		c.Volts[2][i] *= gain
	}
	lastID++
	found := &impact.Impact{ID: lastID, Position: &panel.Estimate{Point: hit.At}, Sensors: make([]impact.Reading, len(c.Volts))}
	if alter != nil {
		alter(found)
	}
	m.Hit(found, c)
	return lastID
}

func anywhere(n int, kinds ...plate.Hit) []plate.Hit {
	return plate.Campaign(plate.Anywhere(rig.Panel, n, 5), 1, kinds...)
}

func TestFaultsAreFoundFromHowHitsFit(t *testing.T) {
	for name, c := range map[string]struct {
		gain  float32
		alter func(*impact.Impact)
		hits  int
		want  string
	}{
		"unstuck":   {0.2, nil, 3, "S3 weak"},
		"unplugged": {0.002, nil, 2, "S3 flat"},
		"swapped":   {1, func(hit *impact.Impact) { hit.Swapped = []string{"S1", "S5"} }, 2, "S1 swapped, S5 swapped"},
		"drowned":   {1, func(hit *impact.Impact) { hit.Sensors[3].LeftOut = impact.Noisy }, 3, "S4 noisy"},
		"misplaced": {1, func(hit *impact.Impact) { hit.Sensors[3].LeftOut = impact.BadPick }, 6, "S4 weak"},
	} {
		t.Run(name, func(t *testing.T) {
			m := health.NewMonitor(rig.Panel, calibrated())
			for _, hit := range anywhere(c.hits) {
				wantFaults(t, m, "") // not on thin evidence
				strike(m, hit, c.gain, c.alter)
			}
			wantFaults(t, m, c.want)
			for _, hit := range anywhere(10) {
				strike(m, hit, 1, nil)
			}
			wantFaults(t, m, "")
		})
	}
}

func TestHitsDoNotClearASaturatedChannel(t *testing.T) {
	m := health.NewMonitor(rig.Panel, calibrated())
	listen(m, detect.Settings{}, 1.2, third(func(float64) float64 { return 10 }))
	strike(m, anywhere(1)[0], 1, nil)
	wantFaults(t, m, "S3 saturated")
}

func TestAHitBetweenTwoSwappedSensorsDoesNotClearThem(t *testing.T) {
	m := health.NewMonitor(rig.Panel, calibrated())
	for _, hit := range anywhere(2) {
		strike(m, hit, 1, func(hit *impact.Impact) { hit.Swapped = []string{"S1", "S3"} })
	}
	for range 15 {
		strike(m, plate.Hit{At: panel.Point{XMM: 152, YMM: 90}}, 1, nil)
	}
	wantFaults(t, m, "S1 swapped, S3 swapped")
}

func TestRotatedChannelsAreAFaultUntilHitsFitAgain(t *testing.T) {
	m := health.NewMonitor(rig.Panel, calibrated())
	for _, hit := range anywhere(2) {
		strike(m, hit, 1, func(hit *impact.Impact) { hit.Position, hit.Flags = nil, []impact.Flag{impact.Rotated} })
	}
	wantFaults(t, m, "S1 swapped")
	for range 4 {
		strike(m, plate.Hit{At: panel.Point{XMM: 190, YMM: 70}}, 1, nil)
	}
	wantFaults(t, m, "")
}

func TestHitsOfAnyKindLeaveSoundSensorsSound(t *testing.T) {
	hits := anywhere(5, plate.Hit{Tip: plate.Soft}, plate.Hit{MassKG: 3}, plate.Hit{MassKG: 0.005, HeightMM: 2}, plate.Hit{WarmerC: 50})
	for _, baseline := range []health.Baseline{{}, calibrated()} {
		m := health.NewMonitor(rig.Panel, baseline)
		for _, hit := range slices.Concat(hits, slices.Repeat([]plate.Hit{{At: rig.Panel.Sensors[0].At()}}, 4)) {
			strike(m, hit, 1, nil)
			wantFaults(t, m, "")
		}
	}
}

func TestTapCheck(t *testing.T) {
	middle := plate.Hit{At: panel.Point{XMM: 140, YMM: 105}, HeightMM: 40}
	m := health.NewMonitor(rig.Panel, calibrated())
	check := func(id int64, want string) {
		t.Helper()
		got, err := m.TapCheck(id)
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(-1, "error: a tap check needs a fresh hit")
	check(strike(m, middle, 1, func(hit *impact.Impact) { hit.At = time.Now().Add(-time.Hour) }), "error: a tap check needs a fresh hit")
	check(strike(m, middle, 1, nil), "Tap check passed: all 6 sensors")
	check(strike(m, middle, 0.3, nil), "Tap check FAILED: S3 answers at ")
	check(strike(m, middle, 4, nil), "Tap check FAILED: S3 answers at ")
	check(strike(m, middle, 1, func(hit *impact.Impact) { hit.Swapped = []string{"S1", "S2"} }), "Tap check FAILED: S1 seems swapped; S2")
	check(strike(m, plate.Hit{At: middle.At, MassKG: 1e-3, HeightMM: 1e-3}, 1, nil), "error: that hit is too faint")
	listen(m, detect.Settings{}, 0.5, func(_ int, noise float64) float64 { return 10 * noise })
	check(strike(m, middle, 1, nil), "Tap check FAILED: S1 has ")

	m = health.NewMonitor(rig.Panel, health.Baseline{})
	check(strike(m, middle, 1, nil), "error: a tap check needs the sensors' state at calibration")
}
