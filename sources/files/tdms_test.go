package files_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	ft "panelwatch/sources/files/filestest"
)

const fresh = ft.Metadata | ft.NewObjects | ft.Samples

var missing = float32(math.NaN())

func readTDMS(t *testing.T, segments ...[]byte) content {
	t.Helper()
	return mustRead(t, ft.Write(t, "log.tdms", slices.Concat(segments...)))
}

func TestTDMSSegmentsInheritTheirLayout(t *testing.T) {
	a, b, notes := "/'g'/'a'", "/'g'/'it''s'", "/'g'/'notes'"
	c := readTDMS(t,
		ft.Segment(fresh, []ft.Object{
			{Path: "/"}, {Path: "/'g'", Properties: []any{"Sample Rate", 1000.0}},
			{Path: a, Index: ft.Index(10, 2)},
			{Path: notes, Index: []any{28, 0x20, 1, uint64(1), uint64(6)}},
			{Path: b, Index: ft.Index(9, 2), Properties: []any{"unit_string", "mV"}},
		}, []float64{1, 2}, 2, "hi", []float32{-1000, -2000}, []float64{3, 4}, 2, "ho", []float32{-3000, -4000}),
		ft.Segment(ft.Metadata|ft.Samples|ft.BigEndian, []ft.Object{{Path: notes}, {Path: a, Index: ft.Index(10, 1)}}, 5.0, []float32{-5000, -6000}),
		ft.Segment(fresh|ft.Interleaved, []ft.Object{{Path: b, Index: []any{0}}, {Path: a, Index: ft.Index(10, 2)}}, float32(-7000), 6.0, float32(-8000), 7.0),
	)
	c.check(t, 1000, 2, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, missing, -8)
	if !slices.Equal(c.Names(), []string{"a", "it's"}) {
		t.Errorf("names %q", c.Names())
	}
}

func TestTDMSLeftOpenByACrash(t *testing.T) {
	segment := ft.Segment(fresh, []ft.Object{{Path: "/'g'/'a'", Index: ft.Index(9, 2)}, {Path: "/'g'/'b'", Index: ft.Index(9, 2)}}, []float32{1, 2, -1, -2, 3, 4, -3})
	binary.LittleEndian.PutUint64(segment[12:], math.MaxUint64)
	c := readTDMS(t, segment)
	if c.check(t, 0, 2, 1, -1, 2, -2, 3, -3, 4, missing); !c.noted("cut off") {
		t.Errorf("notes %q", c.Notes)
	}
}

func TestTDMSWithASmallerLastChunk(t *testing.T) {
	objects := []ft.Object{{Path: "/'g'/'a'", Index: ft.Index(9, 2)}, {Path: "/'g'/'b'", Index: ft.Index(9, 2)}}
	readTDMS(t, ft.Segment(fresh, objects, []float32{1, 2, -1, -2, 3, -3}), ft.Segment(ft.Samples, nil, []float32{4, -4})).check(t, 0, 2, 1, -1, 2, -2, 3, -3, 4, -4)
}

func TestDAQmxBuffers(t *testing.T) {
	readTDMS(t, ft.Segment(fresh|ft.DAQmx, []ft.Object{
		{Path: "/'g'/'a'", Index: ft.DAQmxIndex(2, 0, 2, 4, 2)},
		{Path: "/'h'/'a'", Index: ft.DAQmxIndex(2, 1, 0, 4, 2)},
		{Path: "/'h'/'line'", Index: []any{0x126A, -1, 1, uint64(2), 1, 0, 0, 9, byte(0), 0, 2, 4, 2}},
	}, []int16{512, 1, 0, 2, -1, -2, 0, 3, 512, 4, -3, -4})).check(t, 0, 3, 1, -1, 1, 2, -2, 0, 3, -3, 0, 4, -4, 1)
}

func TestTDMSScales(t *testing.T) {
	linear := []any{"NI_Scale[1]_Scale_Type", "Linear", "NI_Scale[1]_Linear_Slope", 0.5, "NI_Scale[1]_Linear_Y_Intercept", 1.0}
	then := func(kind string, properties ...any) []any {
		all := append(slices.Clone(linear), "NI_Scale[2]_Scale_Type", kind, "NI_Scale[2]_"+kind+"_Input_Source", 1.0)
		for pair := range slices.Chunk(properties, 2) {
			all = append(all, "NI_Scale[2]_"+kind+"_"+pair[0].(string), pair[1])
		}
		return all
	}
	for name, test := range map[string]struct {
		group, channel []any
		want           []float32
	}{
		"linear":         {nil, linear, []float32{2, -1}},
		"of the group":   {linear, nil, []float32{2, -1}},
		"applied before": {nil, append([]any{"NI_Scaling_Status", "scaled"}, linear...), []float32{2, -4}},
		"polynomial":     {nil, then("Polynomial", "Coefficients[0]", 1.0, "Coefficients[1]", 0.0, "Coefficients[2]", 3.0), []float32{13, 4}},
		"table":          {nil, then("Table", "Scaled_Values[0]", 4.0, "Scaled_Values[1]", -4.0, "Pre_Scaled_Values[0]", 40.0, "Pre_Scaled_Values[1]", -40.0), []float32{20, -10}},
		"quarter bridge": {nil, then("Strain", "Configuration", 10271.0, "Gage_Factor", 2.0, "Gage_Resistance", 350.0, "Voltage_Excitation", 8.0, "Bridge_Shunt_Calibration_Gain_Adjustment", 1.0), []float32{-1. / 3, 1. / 3}},
		"thermometer":    {nil, then("RTD", "Current_Excitation", 0.02, "R0_Nominal_Resistance", 80.0, "A", 0.01, "Resistance_Configuration", 3.0, "Lead_Wire_Resistance", 4.0), []float32{20, -167.5}},
		"thermocouple":   {nil, then("Thermocouple"), []float32{2, -4}},
	} {
		t.Run(name, func(t *testing.T) {
			c := readTDMS(t, ft.Segment(fresh|ft.DAQmx, []ft.Object{
				{Path: "/'g'", Properties: test.group}, {Path: "/'g'/'a'", Index: ft.DAQmxIndex(2, 0, 0, 2), Properties: test.channel},
			}, []int16{2, -4}))
			if c.check(t, 0, 1, test.want...); (c.Channels[0].Unusable != "") != (name == "thermocouple") {
				t.Errorf("unusable: %q", c.Channels[0].Unusable)
			}
		})
	}
}
