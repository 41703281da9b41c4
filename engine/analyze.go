package engine

import (
	"fmt"

	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/wave"
)

// analyzeSurely keeps a fault in the analysis from losing this hit, or ending the watch for the next.
func analyzeSurely(m *model.Model, c *wave.Capture) (hit *impact.Impact) {
	failed := func(cause any) *impact.Impact {
		return &impact.Impact{
			File: c.Origin, TimeS: c.TimeS(float64(c.Trigger)), At: c.At, Model: m.ID,
			Flags: []impact.Flag{impact.NotLocated},
			Class: impact.Unknown, Reason: fmt.Sprintf("the analysis failed: %v", cause),
		}
	}
	defer func() {
		if fault := recover(); fault != nil {
			hit = failed(fault)
		}
	}()
	hit = m.Analyze(c)
	// An impact with a NaN in it could be neither stored nor sent, and would hold up all that follow.
	if _, err := hit.MarshalJSON(); err != nil {
		return failed(err)
	}
	return hit
}
