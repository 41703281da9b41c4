package arrival

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

var (
	plate    = panel.Layout(300, 200, 4)
	delaysUS = []float64{40, 0, 133, 71.5}
)

// bursts returns a decaying tone that reaches each sensor after its delay, at unequal strengths.
func bursts(toneHz, rateHz float64, limitVolts float32) *wave.Capture {
	const onsetS = 0.004
	random := rand.New(rand.NewPCG(1, 2))
	c := &wave.Capture{RateHz: rateHz, Trigger: int(onsetS*rateHz) + 1, Clipped: make([][]wave.Span, len(delaysUS))}
	for j, delayUS := range delaysUS {
		row := make([]float32, int(0.012*rateHz))
		for i := range row {
			cycles := max(float64(i)/rateHz-onsetS-delayUS/1e6, 0) * toneHz
			v := float32(float64(j+1)*cycles*math.Exp(-cycles/2)*math.Sin(2*math.Pi*cycles) + 1e-4*random.NormFloat64())
			if row[i] = min(max(v, -limitVolts), limitVolts); row[i] == v {
				continue
			}
			if spans := c.Clipped[j]; len(spans) > 0 && spans[len(spans)-1].To == i {
				spans[len(spans)-1].To++
			} else {
				c.Clipped[j] = append(spans, wave.Span{From: i, To: i + 1})
			}
		}
		c.Volts = append(c.Volts, row)
	}
	return c
}

func TestPicksFollowTheDelaysAtAnyBandAndRate(t *testing.T) {
	for _, c := range []struct {
		toneHz, rateHz float64
		limitVolts     float32
	}{{3e3, 48e3, 10}, {3e3, 2e6, 10}, {3e3, 2e5, 1.5}, {150e3, 2e6, 10}} {
		capture := bursts(c.toneHz, c.rateHz, c.limitVolts)
		bandHz := DominantHz(capture, plate)
		if math.Abs(bandHz/c.toneHz-1) > 0.15 {
			t.Errorf("%+v: dominant at %.0f Hz", c, bandHz)
		}
		signal := Prepare(capture, plate, bandHz)
		for _, picker := range []Picker{Pickers[0], Pickers[len(Pickers)-1]} {
			for j, us := range TDOA(signal.Pick(picker)) {
				if !(math.Abs(us-delaysUS[j]) < 0.12e6/c.toneHz) {
					t.Errorf("%+v, %s: sensor %d at %.1f µs, want %g", c, picker.Describe(bandHz), j, us, delaysUS[j])
				}
			}
		}
	}
}

func TestRoundingIsNotTakenForTheHit(t *testing.T) {
	c := bursts(3e3, 2e6, 10)
	for _, row := range c.Volts {
		for i, v := range row {
			row[i] = float32(math.Round(float64(v)*12.8) / 12.8) // eight bits over ±10 V
		}
	}
	if hz := DominantHz(c, plate); math.Abs(hz/3e3-1) > 0.15 {
		t.Errorf("dominant at %.0f Hz", hz)
	}
}

func TestSilentSensorHasNoArrival(t *testing.T) {
	c := bursts(3e3, 2e5, 10)
	clear(c.Volts[1])
	arrivalUS := Prepare(c, plate, 3e3).Pick(Pickers[0])
	if tdoa := TDOA(arrivalUS); !math.IsNaN(tdoa[1]) || tdoa[0] != 0 || Count(tdoa) != 3 {
		t.Errorf("TDOA %v", tdoa)
	}
	if sensors := Dependable([][]float64{arrivalUS, arrivalUS, delaysUS}); !slices.Equal(sensors, []int{0, 2, 3}) {
		t.Errorf("dependable %v", sensors)
	}
}
