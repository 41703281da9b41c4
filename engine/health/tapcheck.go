package health

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/impact"
)

// freshFor is how long a live hit still speaks for the sensors.
const freshFor = 2 * time.Minute

// TapCheck compares what each sensor made of a recent impact with its state at
// calibration, and says in one line which have changed.
func (m *Monitor) TapCheck(impactID int64) (string, error) {
	i := slices.IndexFunc(m.recent, func(hit judgedHit) bool { return hit.ID == impactID })
	switch {
	case len(m.baseline.Places) == 0:
		return "", errors.New("a tap check needs the sensors' state at calibration; make a model with 'panelwatch calibrate'")
	case i < 0 || !m.recent[i].At.IsZero() && time.Since(m.recent[i].At) > freshFor:
		return "", errors.New("a tap check needs a fresh hit; tap the middle of the panel, then check that hit")
	case m.recent[i].Has(impact.Clipped) && m.recent[i].logShares == nil:
		return "", errors.New("that hit clipped, so it cannot check the sensors; tap the middle of the panel more lightly")
	case m.recent[i].logShares == nil:
		return "", errors.New("that hit is too faint or muddled to check the sensors; give the middle of the panel one firm tap")
	}
	hit := m.recent[i]
	var changes []string
	for j := range m.channels {
		if change := m.change(hit, j); change != "" {
			changes = append(changes, m.channels[j].Name+" "+change)
		}
	}
	if len(changes) > 0 {
		return "Tap check FAILED: " + strings.Join(changes, "; "), nil
	}
	if hit.Position == nil {
		return "Tap check FAILED: the tap could not be located; check the leads against panel.toml", nil
	}
	shares := slices.DeleteFunc(slices.Clone(hit.logShares), math.IsNaN)
	return fmt.Sprintf("Tap check passed: all %d sensors answer, at %.0f–%.0f%% of their share at calibration",
		len(m.channels), 100*math.Exp(slices.Min(shares)), 100*math.Exp(slices.Max(shares))), nil
}

// change says how a sensor differs from its state at calibration; empty if it does not.
func (m *Monitor) change(hit judgedHit, j int) string {
	const noisier = 6
	c := m.channels[j]
	switch share := hit.logShares[j]; {
	case slices.Contains(hit.Swapped, c.Name):
		return "seems swapped"
	case math.Abs(share) > -weakBelow(hit.scatter):
		return fmt.Sprintf("answers at %.0f%% of its share at calibration", 100*math.Exp(share))
	case c.idle.held:
		return "is " + string(c.idle.fault)
	case c.NoiseVolts > noisier*max(m.baseline.NoiseVolts[j], c.stepVolts):
		return fmt.Sprintf("has %s of noise against %s at calibration", volts(c.NoiseVolts), volts(m.baseline.NoiseVolts[j]))
	case j < len(hit.Sensors) && hit.Sensors[j].LeftOut != "":
		return fmt.Sprintf("was left out (%s); tap again elsewhere to be sure", hit.Sensors[j].LeftOut)
	}
	return ""
}
