package impact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"panelwatch/engine/panel"
	"panelwatch/internal/expect"
)

func TestJSONHasNullForWhatIsNotKnownAndReadsBack(t *testing.T) {
	corner := &panel.Estimate{CovMM2: [2][2]float64{{2, 1}, {1, 3}}}
	for want, hit := range map[string]Impact{
		`"x_mm":null,"y_mm":null,"cov_mm2":null,"energy_j":null`:   {Class: Unknown, Flags: []Flag{NotLocated}},
		`"x_mm":0,"y_mm":0,"cov_mm2":[[2,1],[1,3]],"energy_j":0.2`: {Class: Danger, Position: corner, Energy: &Energy{NormalJ: 0.2}, Flags: []Flag{}},
	} {
		line := expect.Must(json.Marshal(hit))
		var back Impact
		if err := json.Unmarshal(line, &back); err != nil || !strings.Contains(string(line), want) || !reflect.DeepEqual(back, hit) {
			t.Errorf("%s reads back as %+v, %v; want %s in it", line, back, err, want)
		}
	}
}

func TestOnlyTheNormalPartOfABlowCounts(t *testing.T) {
	expect.Near(t, "a blow at 30°", Label{EnergyJ: 2, AngleDeg: 30}.NormalJ(), 0.5, 1e-9)
	expect.Near(t, "a blow of no stated angle", Label{EnergyJ: 2}.NormalJ(), 2, 0)
}
