package panel_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"panelwatch/engine/panel"
)

const clean = `name = "flap"
width_mm = 300
height_mm = 200
full_scale_volts = 10

[limits]
warning_j = 2
danger_j = 6

[[sensors]]
name = "S1"
x_mm = 50
y_mm = 40.5
channel = 3
polarity = -1

[[sensors]]
name = "S2"
x_mm = 250
y_mm = 40

[[sensors]]
name = "S3"
x_mm = 150
y_mm = 160
`

func read(t *testing.T, text string) *panel.Panel {
	t.Helper()
	p, err := panel.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAFileAsUsersSaveItReadsLikeACleanOne(t *testing.T) {
	want := &panel.Panel{
		Name: "flap", WidthMM: 300, HeightMM: 200, FullScaleVolts: 10, Limits: panel.Limits{WarningJ: 2, DangerJ: 6},
		Sensors: []panel.Sensor{{Name: "S1", XMM: 50, YMM: 40.5, Channel: "3", Polarity: -1}, {Name: "S2", XMM: 250, YMM: 40}, {Name: "S3", XMM: 150, YMM: 160}},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":               clean,
		"Windows line ends":   strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":     "\ufeff" + clean,
		"no-break spaces":     strings.ReplaceAll(clean, "= ", "=\u00a0"),
		"UTF-16":              utf16,
		"Windows-1252":        "# delays in \xb5s\n" + clean,
		"capitals":            strings.NewReplacer("width_mm", "Width_MM", "[[sensors]]", "[[Sensors]]", "[limits]", "[LIMITS]").Replace(clean),
		"numbers in quotes":   strings.NewReplacer("300", `"300"`, "channel = 3", `channel = "3"`).Replace(clean),
		"whole numbers as .0": strings.NewReplacer("= -1", "= -1.0", "channel = 3", "channel = 3.0").Replace(clean),
		"unnamed sensors":     regexp.MustCompile(`name = "S."`).ReplaceAllString(clean, ""),
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, text); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAMistakeGetsOneLineWithItsRemedy(t *testing.T) {
	for _, c := range [][3]string{
		{"width_mm", "widht_mm", `unknown key "widht_mm"; did you mean width_mm?`},
		{"width_mm", "width", "did you mean width_mm?"},
		{"[[sensors]]", "[[sensor]]", "did you mean sensors?"},
		{"polarity", "colour", `sensor 1: unknown key "colour"`},
		{"height_mm = 200\n", "", "height_mm is missing"},
		{"y_mm = 160", "y_mm = 160\nrate_hz = 5000", "move it at the top"},
		{"40.5", "40,5", `line 13, "y_mm = 40,5"`},
		{"300", "300 mm", "without units"},
		{"300", "nan", "write a number"},
		{`"flap"`, "“flap”", "straight quotes"},
		{"300", "0.3", "in millimetres"},
		{"250", "2500", `sensor 2 ("S2") at 2500, 40 mm is off the 300×200 mm plate`},
		{`"S2"`, `"s1"`, "name of an earlier sensor"},
		{`"S2"`, `"\u001b[2J"`, "printable"},
		{"x_mm = 250", "x_mm = 250\nchannel = 3", "same channel as S1"},
		{"channel = 3", "channel = 0", "count channels from 1"},
		{"channel = 3", "gain = -2", "polarity = -1"},
		{"channel = 3", "gain = 0", "gain is 0"},
		{"channel = 3", "gain = 1e-40", "gain"},
		{"volts = 10", "volts = 1e39", "full_scale_volts"},
		{"warning_j = 2", "warning_j = 7", "not below danger_j"},
		{"warning_j = 2", "warning_j = 0", "warning_j is 0"},
		{"[[sensors]]", "[sensors]", "start each sensor with [[sensors]]"},
		{"name = \"flap\"", "version = 2\nnew_key = 1", "upgrade"},
		{clean[strings.LastIndex(clean, "[["):], "", "2 sensors are listed; list 3 to 32"},
		{clean, "", "width_mm is missing"},
		{clean, strings.Repeat("#", 300_000), "not a panel file"},
	} {
		_, err := panel.Read(strings.NewReader(strings.ReplaceAll(clean, c[0], c[1])))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("with %.40q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rudder.toml")
	if _, err := panel.Load(path); err == nil || !strings.Contains(err.Error(), "panelwatch init") {
		t.Errorf("a missing file gives %v", err)
	}
	if err := os.WriteFile(path, []byte(strings.TrimPrefix(clean, `name = "flap"`)), 0o644); err != nil {
		t.Fatal(err)
	}
	if p, err := panel.Load(path); err != nil || p.Name != "rudder" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestTheTemplateReadsAndShowsEveryKey(t *testing.T) {
	for sensors := panel.MinSensors; sensors <= panel.MaxSensors; sensors++ {
		want := panel.Layout(450, 280.5, sensors)
		want.Version = panel.Version
		if got := read(t, string(want.Template())); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	p := read(t, regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(string(panel.Layout(300, 200, 4).Template()), "$1"))
	p.Sensors[0].DelayUS++ // its example is zero
	for _, table := range []any{*p, p.Limits, p.Sensors[0]} {
		for field, value := range reflect.ValueOf(table).Fields() {
			if value.IsZero() {
				t.Errorf("the template lacks %s", field.Name)
			}
		}
	}
}

func TestTheEllipseHoldsNinetyPercent(t *testing.T) {
	e := panel.Estimate{Point: panel.Point{XMM: 10, YMM: 20}, CovMM2: [2][2]float64{{5, 3}, {3, 5}}}
	major, minor, angle := e.Ellipse90()
	tip := panel.Point{XMM: 10 + major*math.Cos(angle), YMM: 20 + major*math.Sin(angle)}
	if share := 1 - math.Exp(-e.Mahalanobis2(tip)/2); math.Abs(share-0.9)+math.Abs(major-2*minor)+math.Abs(angle-math.Pi/4) > 1e-9 {
		t.Errorf("%g × %g mm at %g rad holds %g", major, minor, angle, share)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(clean))
	f.Add(panel.Layout(300, 200, 3).Template())
	f.Add([]byte("sensors = [1]\nlimits = 2\nname = 1979-05-27"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if p, err := panel.Read(bytes.NewReader(text)); err == nil && len(p.Sensors) < panel.MinSensors {
			t.Errorf("accepted %+v", p)
		} else if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("the error is not one plain line: %q", err)
		}
	})
}
