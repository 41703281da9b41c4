package files

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"panelwatch/sources/pcm"
)

const (
	maxTDMSScales      = 16
	maxTDMSScalePoints = 4096
)

// setScale finds how a channel's stored numbers become values. The scales are
// the channel's own, or else its group's or the file's.
func (t *tdmsFile) setScale(o *tdmsObject, parents ...*tdmsObject) {
	encoding := o.runs[0].encoding
	var steps []func([]float64)
	if bit := o.index.bit; o.index.isLine {
		steps = append(steps, func(values []float64) {
			for i, v := range values {
				values[i] = float64(int64(v) >> bit & 1)
			}
		})
	}
	for _, owner := range append([]*tdmsObject{o}, parents...) {
		if len(steps) > 0 || owner == nil || o.text("NI_Scaling_Status") == "scaled" || owner.text("NI_Scaling_Status") == "scaled" {
			continue
		}
		var unknown string
		if steps, unknown = owner.scales(); unknown != "" {
			o.Unusable = fmt.Sprintf("has a scale of type %.40q, which cannot be applied; log it in volts", unknown)
			t.notef("channel %q %s; it is shown unscaled", o.Name, o.Unusable)
			o.Unit = "counts"
			return
		}
	}
	if len(steps) == 0 {
		if o.signal && voltsIn(o.Unit) == 0 && !slices.ContainsFunc(o.runs, func(r run) bool { return r.encoding.Kind == pcm.Float }) {
			o.holdsCounts(encoding)
		}
		return
	}
	o.scale = func(values []float64) {
		for _, step := range steps {
			step(values)
		}
	}
	if encoding.Kind == pcm.Signed {
		rails := []float64{-encoding.Counts(), encoding.Counts() - 1}
		if o.scale(rails); rails[0]*rails[1] < 0 {
			o.Limit = float32(min(math.Abs(rails[0]), math.Abs(rails[1]), LargestValue))
		}
	}
}

// scales follows the last scale's inputs back to the stored number, and
// returns the steps in the order that they apply, or the type that it cannot.
func (o *tdmsObject) scales() (steps []func([]float64), unknown string) {
	count, found := o.number("NI_Number_Of_Scales")
	for i := range maxTDMSScales {
		if !found && o.text(fmt.Sprintf("NI_Scale[%d]_Scale_Type", i)) != "" {
			count = float64(i + 1)
		}
	}
	for scale := count - 1; ; {
		kind := o.text(fmt.Sprintf("NI_Scale[%.0f]_Scale_Type", scale))
		if kind == "" {
			slices.Reverse(steps)
			return steps, ""
		}
		prefix := fmt.Sprintf("NI_Scale[%.0f]_%s_", scale, kind)
		step := o.scaleStep(kind, prefix)
		if step == nil || len(steps) == maxTDMSScales {
			return nil, kind
		}
		steps = append(steps, step)
		if scale, found = o.number(prefix + "Input_Source"); !found {
			scale = -1
		}
	}
}

func (o *tdmsObject) scaleStep(kind, prefix string) func([]float64) {
	number := func(name string) float64 {
		value, _ := o.number(prefix + name)
		return value
	}
	list := func(name string) (values []float64) {
		for len(values) < maxTDMSScalePoints {
			value, found := o.number(fmt.Sprintf("%s%s[%d]", prefix, name, len(values)))
			if !found || math.IsNaN(value) {
				break
			}
			values = append(values, value)
		}
		return values
	}
	switch kind {
	case "AdvancedAPI":
		return func([]float64) {}
	case "Linear":
		if slope := number("Slope"); slope != 0 {
			return polynomial([]float64{number("Y_Intercept"), slope})
		}
	case "Polynomial":
		if coefficients := list("Coefficients"); len(coefficients) > 0 && len(coefficients) <= 32 {
			return polynomial(coefficients)
		}
	case "Table":
		return lookUp(list("Scaled_Values"), list("Pre_Scaled_Values")) // NI names them from the sensor's side
	case "Strain":
		return strain(number)
	case "RTD":
		return resistanceThermometer(number)
	}
	return nil
}

func lookUp(inputs, outputs []float64) func([]float64) {
	if len(inputs) < 2 || len(inputs) != len(outputs) {
		return nil
	}
	if inputs[0] > inputs[1] {
		slices.Reverse(inputs)
		slices.Reverse(outputs)
	}
	var line interp.PiecewiseLinear
	if !slices.IsSorted(inputs) || len(slices.Compact(slices.Clone(inputs))) < len(inputs) || line.Fit(inputs, outputs) != nil {
		return nil
	}
	return func(values []float64) {
		for i, v := range values {
			if !math.IsNaN(v) {
				values[i] = line.Predict(v)
			}
		}
	}
}

// resistanceThermometer turns volts into °C, by solving the Callendar–Van Dusen equation.
func resistanceThermometer(number func(string) float64) func([]float64) {
	amperes, nominalOhms, a, b, c := number("Current_Excitation"), number("R0_Nominal_Resistance"), number("A"), number("B"), number("C")
	leadOhms := number("Lead_Wire_Resistance") * map[float64]float64{2: 2, 3: 1}[number("Resistance_Configuration")]
	if amperes*nominalOhms*a == 0 {
		return nil
	}
	return func(values []float64) {
		for i, v := range values {
			rise, t := (v/amperes-leadOhms)/nominalOhms-1, 0.0
			for range 12 {
				frost := min(t, 0)
				t += (rise - a*t - b*t*t - c*(frost-100)*frost*frost*frost) / (a + 2*b*t)
			}
			values[i] = t
		}
	}
}

// strain turns a bridge's output into strain. With r the ratio of output to
// excitation, each of NI's configurations is −a·r / (gauge factor · (b + c·r)).
func strain(number func(string) float64) func([]float64) {
	poisson, leads := number("Poisson_Ratio"), 1+number("Lead_Wire_Resistance")/number("Gage_Resistance")
	terms, found := map[float64][3]float64{
		10183: {1, 1, 0},                                   // full bridge I
		10184: {2, 1 + poisson, 0},                         // full bridge II
		10185: {2, 1 + poisson, 1 - poisson},               // full bridge III
		10188: {4 * leads, 1 + poisson, 2 * (1 - poisson)}, // half bridge I
		10189: {2 * leads, 1, 0},                           // half bridge II
		10271: {4 * leads, 1, 2},                           // quarter bridge I
		10272: {4 * leads, 1, 2},                           // quarter bridge II
	}[number("Configuration")]
	excitation, rest := number("Voltage_Excitation"), number("Initial_Bridge_Voltage")
	gain := number("Bridge_Shunt_Calibration_Gain_Adjustment") / number("Gage_Factor")
	if !found || excitation == 0 || gain == 0 {
		return nil
	}
	return func(values []float64) {
		for i, v := range values {
			ratio := (v - rest) / excitation
			values[i] = -gain * terms[0] * ratio / (terms[1] + terms[2]*ratio)
		}
	}
}
