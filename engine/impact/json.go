package impact

import (
	"encoding/json"

	"panelwatch/engine/panel"
)

// fields is Impact without its JSON methods.
type fields Impact

// line is the published form, with the product's answer at the top level.
type line struct {
	*fields
	XMM     *float64       `json:"x_mm"`
	YMM     *float64       `json:"y_mm"`
	CovMM2  *[2][2]float64 `json:"cov_mm2"`
	EnergyJ *float64       `json:"energy_j"`
}

// MarshalJSON writes the line that analyze and export print.
func (i Impact) MarshalJSON() ([]byte, error) {
	if i.Flags == nil {
		i.Flags = []Flag{}
	}
	out := line{fields: (*fields)(&i)}
	if p := i.Position; p != nil {
		out.XMM, out.YMM, out.CovMM2 = &p.XMM, &p.YMM, &p.CovMM2
	}
	if i.Energy != nil {
		out.EnergyJ = &i.Energy.NormalJ
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (i *Impact) UnmarshalJSON(data []byte) error {
	in := line{fields: (*fields)(i)}
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	if in.XMM != nil && in.YMM != nil && in.CovMM2 != nil {
		i.Position = &panel.Estimate{Point: panel.Point{XMM: *in.XMM, YMM: *in.YMM}, CovMM2: *in.CovMM2}
	}
	return nil
}
