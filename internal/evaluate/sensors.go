package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// WithSensors returns the experiment as the named sensors alone would have recorded it.
func (e Experiment) WithSensors(names []string) (Experiment, error) {
	var kept []int
	for _, name := range names {
		i := slices.IndexFunc(e.Panel.Sensors, func(s panel.Sensor) bool { return strings.EqualFold(s.Name, strings.TrimSpace(name)) })
		if i < 0 {
			return e, fmt.Errorf("the panel has no sensor %q; it has %s", name, sensorNames(e.Panel))
		}
		kept = append(kept, i)
	}
	slices.Sort(kept)
	if kept = slices.Compact(kept); len(kept) < panel.MinSensors {
		return e, fmt.Errorf("locating needs %d or more sensors, and %d are named", panel.MinSensors, len(kept))
	}
	return e.withSensors(kept), nil
}

func (e Experiment) withSensors(kept []int) Experiment {
	smaller := *e.Panel
	smaller.Sensors = dsp.Pick(smaller.Sensors, kept)
	e.Panel = &smaller
	return e.withEach(func(hit *impact.Reference) {
		if hit.Capture != nil {
			c := *hit.Capture
			c.Volts, c.Clipped = dsp.Pick(c.Volts, kept), dsp.Pick(c.Clipped, kept)
			hit.Capture = &c
		} else if hit.ArrivalUS != nil {
			hit.ArrivalUS = dsp.Pick(hit.ArrivalUS, kept)
		}
	})
}

// spreadOut returns some of the sensors, by dropping the most crowded until that
// many remain. On the paper's layout these are the paper's subsets.
func spreadOut(sensors []panel.Sensor, count int) (kept []int) {
	for i := range sensors {
		kept = append(kept, i)
	}
	for len(kept) > count {
		worst, most := 0, 0.0
		for k, i := range kept {
			crowding := 0.0
			for _, j := range kept {
				crowding += 1 / (1 + sensors[i].At().DistanceMM(sensors[j].At()))
			}
			if crowding >= most*(1-1e-9) { // of equals, the last goes first
				worst, most = k, crowding
			}
		}
		kept = slices.Delete(kept, worst, worst+1)
	}
	return kept
}

func sensorNames(p *panel.Panel) string {
	var names []string
	for _, s := range p.Sensors {
		names = append(names, s.Name)
	}
	return strings.Join(names, ",")
}
