package files_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"panelwatch/sources/files"
	"panelwatch/sources/files/filestest"
)

const tableRows = 40

func sampleAt(row, channel int) float64 { return float64((row*(7+4*channel))%13-6) / 8 }

func tableValues() (values []float32) {
	const channels = 2
	for i := range tableRows * channels {
		values = append(values, float32(sampleAt(i/channels, i%channels)))
	}
	return values
}

// tableCase is two channels at 200 kS/s. In its row, capitals are in thousandths:
// <s> and <S> are the time, <i> the index, and <a>, <A>, <b> and <B> the samples.
type tableCase struct {
	name, head, row, foot string
	beside                []string // what replaces <side> in the first rows
	names                 string
	noRate, comma         bool
}

func (c tableCase) text() string {
	text := c.head
	for row := range tableRows {
		number := func(value float64) string {
			if text := strconv.FormatFloat(value, 'f', 6, 64); !c.comma {
				return text
			}
			return strings.Replace(strconv.FormatFloat(value, 'f', 6, 64), ".", ",", 1)
		}
		side, s, a, b := ",", float64(row)*5e-6, sampleAt(row, 0), sampleAt(row, 1)
		if row < len(c.beside) {
			side = c.beside[row]
		}
		text += strings.NewReplacer("<side>", side, "<s>", number(s), "<S>", number(1000*s), "<i>", strconv.Itoa(row+22), "<u>", strconv.Itoa(5*row),
			"<a>", number(a), "<A>", number(1000*a), "<b>", number(b), "<B>", number(1000*b)).Replace(c.row)
	}
	return text + c.foot
}

const lvmHead = "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\t\n"

var tables = []tableCase{
	{name: "plain", row: "<s>,<a>,<b>\n"},
	{name: "no time", row: "<a>\t<b>\r", noRate: true},
	{name: "time last", row: "<a>|<b>|<s>\n"},
	{name: "names like axes", head: "X,T\n", row: "<a>,<b>\n", names: "X T", noRate: true},
	{name: "time with no unit", head: "time,a,b\n", row: "<u>,<a>,<b>\n", names: "a b", noRate: true},
	{name: "Arduino", head: "micros,a,b\n", row: "<u>,<a>,<b>\n", names: "a b"},
	{name: "unit joined to time", head: "TimeMs,a,b\n", row: "<S>,<a>,<b>\n", names: "a b"},
	{name: "signals named like time", head: "ms,time_data,timeSignal\n", row: "<S>,<a>,<b>\n", names: "time_data timeSignal"},
	{name: "Yokogawa", head: "TraceName,CH1,CH2\nSampleRate,200000.0,200000.0\nBlockSize,40,40\nTime,12:00:01.5,12:00:01.5\n", row: ",<a>,<b>\n"},
	{name: "NumPy", head: "# time a b\n", row: "<s>  <a>  <b>\n", names: "a b"},
	{name: "aligned", head: "Time (ms)   Ch 1 (mV)   Ch 2 (V)\n", row: "  <S>   <A>   <b>\n", names: "Ch 1 Ch 2"},
	{name: "pandas", head: ",0,1\n", row: "<i>,<a>,<b>\n", names: "0 1", noRate: true},
	{name: "index and time", head: ",time_ms,S1_mV,S2_V\n", row: "<i>,<S>,<A>,<b>\n", names: "S1 S2"},
	{name: "Excel", head: "\ufeffsep=;\r\nDrop 3 of 12;;\r\n;;\r\n\"Time\";\"a\";\"b\";;\r\n", row: "<s>;<a>;\"<b>\";;\r\n", foot: ";;\r\nMean;1;2\r\n", names: "a b", comma: true},
	{name: "units row", head: "time_s,a,b\ns,-,-\n", row: "<s>,<a>,<b>\n", names: "a b"},
	{name: "units in cells", head: "t,a,b\n", row: "<u>us,<A>mV,<b> V\n", names: "a b"},
	{name: "PicoScope", head: "Zeit;A;B\n(\xb5s);(mV);(V)\n\n", row: "<u>;<A>;<b>\n", names: "A B", comma: true},
	{name: "Rigol index", head: "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-1e-3,5.0e-06\n", row: "<i>,<a>,<b>,\n", names: "CH1 CH2"},
	{name: "Rigol memory", head: "CH1V,CH2V,t0 =-1.0e-03, tInc = 5.000000e-06,\n", row: "<a>,<b>,,\n", names: "CH1V CH2V"},
	{name: "Keysight", head: "x-axis,1,2\nsecond,Volt,Volt\n", row: "<s>,<a>,<b>\n", names: "1 2"},
	{name: "Siglent", head: "Record Length,Analog:40\nVertical Units,CH1:mV,CH2:V\nSource,CH1,CH2\nSecond,Value,Value\n", row: "<s>,<A>,<b>\n", names: "CH1 CH2"},
	{name: "Tektronix peak detect", head: "Model,MSO2014\nVertical Units,V,,V,\nLabel,,,,\nTIME,CH1,CH1 Peak Detect,CH2,CH2 Peak Detect\n", row: "<s>,<a>,<B>,<b>,<A>\n", names: "CH1 CH2"},
	{name: "Tektronix side by side", head: "Vertical Units,V,,Vertical Units,mV\nTIME,CH1,,TIME,CH2\n", row: "<s>,<a>,,<s>,<B>\n", names: "CH1 CH2"},
	{name: "Tektronix TDS", row: "<side>,,  <s>,  <A>, <B>,\r\n", beside: []string{"Record Length,4.0e+01", "Sample Interval,5.0e-06", ",", "Vertical Units,mV"}},
	{name: "WaveForms", head: "#Digilent WaveForms\n#Sample rate: 2e+05Hz\n#Channel 1: Range: 500 mV/div Offset: 0 V\n\nTime (s)\tChannel 1 (V)\tChannel 2 (V)\n", row: "<s>\t<a>\t<b>\n", names: "Channel 1 Channel 2"},
	{name: "Saleae", head: "Time [s],Channel 0,Channel 1\n", row: "2021-03-01T23:59:0<s>+00:00,<a>,<b>\n", names: "Channel 0 Channel 1"},
	{name: "logger", head: "Sample rate (kHz),200\nNo.,a,b,State\n", row: "<i>,<a>,<b>,OK\n", names: "a b"},
	{name: "two rates", head: "Sample rate,1000\nSample interval,5e-6\na,b\n", row: "<a>,<b>\n", names: "a b", noRate: true},
	{name: "LVM with no X", head: lvmHead + "Channels\t3\nSamples\t9\t0\t9\nY_Unit_Label\tmV\t\tVolts\nDelta_X\t5,0E-6\t1,0\t5,0E-6\nX_Value\ta\tUntitled\tb\tComment\n", row: "\t<A>\t\t<b>\n", names: "a b", comma: true},
	{name: "LVM with X columns", head: lvmHead + "***Start_Special***\n1\t2\n***End_Special***\nChannels\t2\nDelta_X\t5E-6\t\t5E-6\nX_Value\ta\tX_Value\tb\tComment\n", row: "<s>\t<a>\t<s>\t<b>\tOK\n", names: "a b"},
	{name: "LVM with commas", head: "LabVIEW Measurement,\nSeparator,Comma\nChannels,2\nDelta_X,5E-6,5E-6\nX_Value,a,b,Comment\n", row: ",<a>,<b>\n", names: "a b"},
}

func TestTables(t *testing.T) {
	for _, test := range tables {
		t.Run(test.name, func(t *testing.T) {
			rateHz := 200_000.0
			if test.noRate {
				rateHz = 0
			}
			text := test.text()
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text, "\ufeff"))
			for _, saved := range []string{text, strings.TrimRight(text, "\r\n"), wide} {
				c := mustRead(t, filestest.Write(t, "scope.csv", saved))
				c.check(t, rateHz, 2, tableValues()...)
				if names := strings.Join(c.Names(), " "); names != test.names {
					t.Errorf("names %q, want %q", names, test.names)
				}
			}
		})
	}
}

func TestTableWithTimeAlongItsRows(t *testing.T) {
	lines := []string{"time", "a", "b"}
	for row := range tableRows {
		for i, value := range []float64{float64(row) * 5e-6, sampleAt(row, 0), sampleAt(row, 1)} {
			lines[i] += fmt.Sprint(",", value)
		}
	}
	mustRead(t, filestest.Write(t, "rows.csv", strings.Join(lines, "\n"))).check(t, 200_000, 2, tableValues()...)
}

func TestDamagedTablesNameTheLine(t *testing.T) {
	good := tableCase{row: "<s>,<a>,<b>\n"}.text()
	for name, test := range map[string]struct{ text, words string }{
		"word":           {good + "0.1,oops,0.2\n" + good, `line 41: "oops" in column 2`},
		"first row":      {"t,a,b\n#DIV/0!,0.5,0.2\n" + good, "line 2"},
		"joined lines":   {good + "0.1,0.2,0.30.4,0.5,0.6\n" + good, "line 41"},
		"extra cell":     {good + "0.1,0.2,0.3,0.4\n" + good, "line 41 has 4 cells"},
		"thousands":      {good + "0.1,\"1,234\",0.3\n" + good, "thousands or decimals"},
		"brackets":       {"t,a,b\n0.0,(0.5),0.2\n" + good, `"(0.5)"`},
		"commas for all": {tableCase{head: "t,a,b\n", row: "<s>,<a>,<b>\n", comma: true}.text(), "commas both separate"},
		"settings":       {"width_mm = 300\n[[sensors]]\nx_mm = 1\ny_mm = 2\n[[sensors]]\nx_mm = 3\ny_mm = 4\n", "line 2"},
		"endless line":   {strings.Repeat("1", 5<<20), "line 1 is longer"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, filestest.Write(t, "bad.csv", test.text), test.words) })
	}
}

func TestTimeColumns(t *testing.T) {
	for name, test := range map[string]struct {
		time   func(row int) string
		rateHz float64
		starts []int64
	}{
		"rounded until times repeat": {func(row int) string { return fmt.Sprintf("%.2e", float64(row)*2e-9-2e-6) }, 5e8, []int64{0}},
		"rounded to near a step":     {func(row int) string { return fmt.Sprintf("%.6f", float64(row)/768e3) }, 768e3, []int64{0}},
		"a gap":                      {func(row int) string { return fmt.Sprint(float64(row+row/1500*100) / 1e4) }, 1e4, []int64{0, 1600}},
		"a second capture":           {func(row int) string { return fmt.Sprint(float64(row%1500) / 1e4) }, 1e4, []int64{0, 11500}},
		"midnight": {func(row int) string {
			return fmt.Sprintf("%s.%04d", []string{"23:59:59", "00:00:00"}[(row+9000)/10000], (row+9000)%10000)
		}, 1e4, []int64{0}},
		"stamped in bursts": {func(row int) string { return fmt.Sprint(float64(row/4*4)/1e4 + float64(row%4)/1e7) }, 1e4, []int64{0}},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			text.WriteString("Time (s),a\n")
			for row := range 2001 {
				fmt.Fprintf(&text, "%s,%g\n", test.time(row), sampleAt(row, 0))
			}
			c := mustRead(t, filestest.Write(t, "times.csv", text.String()))
			if math.Abs(c.RateHz/test.rateHz-1) > 5e-4 || !slices.Equal(c.starts, test.starts) || len(c.values) != 2001 {
				t.Errorf("%g S/s, %d values in stretches from %v", c.RateHz, len(c.values), c.starts)
			}
		})
	}
}

func TestLVMSegments(t *testing.T) {
	segment := func(stamp, names string) string {
		return tableCase{head: "Channels\t2\nDate\t2020/08/07\nTime\t09:47:" + stamp + "\nX0\t0\nDelta_X\t5E-6\t5E-6\n***End_of_Header***\nX_Value\t" + names + "\n", row: "<s>\t<a>\t<b>\n", foot: "\n"}.text()
	}
	c := mustRead(t, filestest.Write(t, "a.lvm", lvmHead+segment("02.0", "a\tb")+segment("02.000201", "a\tb")+segment("03.0", "a\tb")))
	c.check(t, 200_000, 2, slices.Repeat(tableValues(), 3)...)
	if !slices.Equal(c.starts, []int64{0, 200_000}) {
		t.Errorf("stretches from %v; the second segment follows on, and the third is a second after the first", c.starts)
	}
	wantRefusal(t, filestest.Write(t, "b.lvm", lvmHead+segment("02.0", "a\tb")+segment("03.0", "c\td")), "other channels")
}

func TestAFileAChannel(t *testing.T) {
	for _, pattern := range []string{"F0001CH%d.CSV", "C%dTrace00007.txt"} {
		folder := t.TempDir()
		var paths []string
		for c, row := range []string{"<s>,<a>\n", "<s>,<b>\n"} {
			paths = append(paths, filepath.Join(folder, fmt.Sprintf(pattern, c+1)))
			if err := os.WriteFile(paths[c], []byte(tableCase{head: "Time,Ampl\n", row: row}.text()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		mustRead(t, paths[1]).check(t, 200_000, 2, tableValues()...)
		if captures := files.Captures(t.Context(), paths); len(captures) != 1 {
			t.Errorf("one capture is played as %q", captures)
		}
		if s, err := files.Summarize(t.Context(), paths[1]); err != nil || s.Channels != 1 {
			t.Errorf("a summary is of the one file named, not %+v, %v", s, err)
		}
		if err := os.WriteFile(paths[1], []byte("Time,Ampl\n0.0,1\n0.1,2\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, paths[0], "differ in size")
	}
}
