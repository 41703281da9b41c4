package words

import (
	"strings"
	"testing"
	"time"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

func TestWords(t *testing.T) {
	hit := &impact.Impact{
		Flags: []impact.Flag{impact.Clipped, impact.CutShort, impact.SensorLeftOut}, Swapped: []string{"S1", "S2"},
		Sensors: []impact.Reading{{Name: "S3", LeftOut: impact.Dead}},
	}
	for _, c := range [][2]string{
		{Figure(0.04567), "0.046"}, {Figure(1234.5), "1234"}, {Figure(0), "0"},
		{Quantity(0.041, "V"), "41 mV"}, {Quantity(2e6, "S/s"), "2.0 MS/s"},
		{Precisely(39992.3, "S/s"), "39.9923 kS/s"}, {Precisely(0.0025, "s"), "2.5 ms"}, {Precisely(3600, "s"), "3600 s"},
		{Figure(RoundStep(0.3)), "0.50"}, {Figure(RoundStep(20)), "20"}, {Figure(RoundStep(51)), "100"},
		{Counted(1, "hit"), "1 hit"}, {Counted(0, "hit"), "0 hits"},
		{Lasting(90 * time.Second), "90 s"}, {Lasting(125 * time.Minute), "2 h 5 min"},
		{Lasting(0), "0 s"}, {Lasting(time.Second / 4), "<1 s"},
		{strings.Join(Cautions(&impact.Impact{Flags: []impact.Flag{impact.EnergyUncalibrated}, Energy: &impact.Energy{}}), ""), ""},
		{Joules(nil), ""}, {Joules(&impact.Energy{NormalJ: 0.2, AtLeast: true}), "at least 0.20 J"},
		{Place(nil), "not located"},
		{Place(&panel.Estimate{Point: panel.Point{XMM: 12, YMM: 34}, CovMM2: [2][2]float64{{4, 0}, {0, 1}}}), "x 12, y 34 mm (±4.3)"},
		{strings.Join(Cautions(hit, impact.Clipped), "; "), "cut short; S3 left out (dead); S1 and S2 seem swapped"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
