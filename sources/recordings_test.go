package sources_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/files/filestest"
)

// played is a sink that writes down what it is told.
type played struct {
	formats []wave.Format
	volts   []float32
	calls   []string
}

func (p *played) Begin(format wave.Format) error {
	p.formats, p.calls = append(p.formats, format), append(p.calls, filepath.Base(format.Origin))
	return nil
}

func (p *played) Samples(b wave.Block) {
	p.volts, p.calls = append(p.volts, b.Volts...), append(p.calls, fmt.Sprint(b.Start))
}
func (p *played) Break()         { p.calls = append(p.calls, "|") }
func (p *played) Link(wave.Link) {}

func playStored(ctx context.Context, spec string, p *panel.Panel) (*played, error) {
	sink := new(played)
	source, err := sources.Open(spec, sources.Options{Panel: p})
	if err == nil {
		err = source.Run(ctx, sink)
	}
	return sink, err
}

// wiredTo returns a panel of three sensors on these channels.
func wiredTo(channels ...string) *panel.Panel {
	p := panel.Layout(300, 200, 3)
	p.FullScaleVolts, p.RateHz = 10, 50_000
	for i, channel := range channels {
		p.Sensors[i].Channel = channel
	}
	return p
}

func TestChannelMapping(t *testing.T) {
	for name, test := range map[string]struct {
		heading  string
		channels []string
		want     string
	}{
		"in order":              {"a,b,c", nil, "[1.5 2.5 3.5]"},
		"by the sensors' names": {"s3,force,S 1,S2", nil, "[3.5 4.5 1.5]"},
		"by name":               {"CH1 (V),CH2 (V),CH3 (V),CH4 (V)", []string{"ch4", "CH 1", "CH2 (V)"}, "[4.5 1.5 2.5]"},
		"by number":             {"a,b,c,d", []string{"2", "4", "1"}, "[2.5 4.5 1.5]"},
		"too many":              {"a,b,c,d", nil, "give each sensor its channel"},
		"too few":               {"a,b", nil, `2 channels ("a", "b") but the panel has 3`},
		"absent":                {"a,b,c", []string{"a", "b", "z"}, `sensor S3's channel "z"`},
		"twice":                 {"a,b,c", []string{"a", "1", "c"}, "both take channel 1"},
	} {
		t.Run(name, func(t *testing.T) {
			row := "1.5,2.5,3.5,4.5"[:4*strings.Count(test.heading, ",")+3]
			sink, err := playStored(t.Context(), filestest.Write(t, "hit.csv", test.heading+"\n"+row+"\n"), wiredTo(test.channels...))
			if got := fmt.Sprint(sink.volts, err); !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestSavedHitLoadsAsItWas(t *testing.T) {
	for _, channels := range [][]string{nil, {"5", "1", "3"}, {"Channel <C>", "1", "Kanal Ä"}} {
		p := wiredTo(channels...)
		p.Sensors[0].Gain, p.Sensors[1].Polarity = 4, -1
		hit := wave.Recording{Format: wave.Format{RateHz: 96_000, Channels: 3}, Volts: []float32{0.625, 1.25, 2.5, -1.25, 5, 0}}
		path := filepath.Join(t.TempDir(), "hit.wav")
		if err := sources.WriteWAV(path, hit, p); err != nil {
			t.Fatal(err)
		}
		got, err := sources.Load(path, p)
		if err != nil || !slices.Equal(got.Volts, hit.Volts) || got.RateHz != hit.RateHz || math.Abs(float64(got.ClipVolts[0])-2.5) > 0.001 {
			t.Errorf("channels %q: got %+v, %v", channels, got, err)
		}
	}
}

func TestMarksNeverReachTheEngine(t *testing.T) {
	sink, err := playStored(t.Context(), filestest.Write(t, "hit.csv", "a,b,c\n1,NaN,1\n∞,2,1\n-2,,1\nNaN,NaN,NaN\n-9.9E37,3,1\n0,4,1\n"), wiredTo())
	if err != nil {
		t.Fatal(err)
	}
	clip := sink.formats[0].ClipVolts[0]
	if want := []float32{1, 2, 1, clip, 2, 1, -2, 2, 1, -clip, 3, 1, 0, 4, 1}; !slices.Equal(sink.volts, want) || clip <= 2 || clip > 2.001 {
		t.Errorf("got %v, want %v", sink.volts, want)
	}
	if got := strings.Join(sink.calls, " "); got != "hit.csv 0 | 4 |" {
		t.Errorf("a row with no samples should be a gap: %s", got)
	}
}

func TestAMissingSampleRepeatsOneFromTheBlockBefore(t *testing.T) {
	const blockFrames = 1 << 14 / 3
	values := slices.Repeat([]float32{0.25, 0.5, 0.75}, 2*blockFrames)
	values[3*blockFrames-3], values[3*blockFrames] = 0.125, float32(math.NaN())
	sink, err := playStored(t.Context(), filestest.Write(t, "hit.npy", filestest.NPY("<f4", values, 2*blockFrames, 3)), wiredTo())
	if err != nil || sink.volts[3*blockFrames] != 0.125 {
		t.Errorf("got %v, %v", sink.volts[3*blockFrames], err)
	}
}

func TestVallenReferenceWithAStrayAndADeadSensor(t *testing.T) {
	weak, strong := []int16{0, 1, -1, 0}, []int16{0, 2, -2, 0}
	hit, err := sources.Load(filestest.Write(t, "hit.tradb", filestest.TRADB(t, 1e6, 0.5, false,
		filestest.Record{Channel: 1, TriggerS: 1, Counts: weak},
		filestest.Record{Channel: 1, TriggerS: 2, Counts: strong}, filestest.Record{Channel: 2}, filestest.Record{Channel: 3, TriggerS: 2, Counts: weak},
		filestest.Record{Channel: 3, TriggerS: 3, Counts: weak})), wiredTo())
	if want := []float32{0, 0, 0, 1, 0, 0.5, -1, 0, -0.5, 0, 0, 0}; err != nil || !slices.Equal(hit.Volts, want) {
		t.Errorf("got %v, %v; want %v", hit.Volts, err, want)
	}
}

func TestUnsignedCountsAreCentred(t *testing.T) {
	sink, err := playStored(t.Context(), filestest.Write(t, "hit.npy", filestest.NPY("|u1", slices.Repeat([]uint8{0, 128, 192}, 4), 4, 3)), wiredTo())
	if err != nil || !slices.Equal(sink.volts[:3], []float32{-10, 0, 5}) {
		t.Errorf("got %v, %v", sink.volts, err)
	}
}

func TestFilesThatCannotBeAnalysed(t *testing.T) {
	channel := func(name string, intervalS float64) filestest.Object {
		return filestest.Object{Path: "/'g'/'" + name + "'", Index: filestest.Index(9, 1), Properties: []any{"wf_increment", intervalS}}
	}
	p := wiredTo()
	p.RateHz = 0
	for name, test := range map[string]struct{ content, words string }{
		"no-rate.csv": {"a,b,c\n1.5,2,3\n", "set rate_hz"},
		"slow.csv":    {"time,a,b,c\n0.5,1,2,3\n1.0,1,2,3\n", "check its time unit"},
		"apart.csv":   {"time,a,b,time,c\n0.0001,1,2,0.5001,3\n0.0002,1,2,0.5002,3\n", "start 0.5 s apart"},
		"long.npy":    {string(filestest.NPY("<i8", make([]int64, 12), 4, 3)), "64-bit integers"},
		"rates.tdms": {string(filestest.Segment(filestest.Metadata|filestest.Samples,
			[]filestest.Object{channel("a", 1e-5), channel("b", 1e-5), channel("c", 1e-4)}, []float32{1, 2, 3})), "at one rate"},
	} {
		if _, err := playStored(t.Context(), filestest.Write(t, name, test.content), p); err == nil || !strings.Contains(err.Error(), test.words) {
			t.Errorf("%s: got %v, want %q", name, err, test.words)
		}
	}
}

func TestFoldersAndManifests(t *testing.T) {
	folder, hit := t.TempDir(), "a,b,c\n1.5,2,3\n"
	for name, content := range map[string]string{
		"hits/hit10.csv": hit, "hits/Hit2.CSV": hit, "hits/hit3.wav": "damaged", "hits/._hit2.csv": "x", "hits/panel.toml": "",
		"hits/notes.txt":              "Bay 2 today.\nWe dropped 3 tools, from a ladder.\nNo marks.\n",
		"hits/ref.csv":                "file,x_mm,y_mm\nhit10.csv,1,1\n..\\hits\\Hit2.CSV,2,2\n",
		"scope/ALL0001/F0001CH1.CSV":  "a\n1.5\n",
		"scope/ALL0001/F0001CH2.CSV":  "b\n1.5\n",
		"scope/ALL0001/F0001CH4.CSV":  "c\n1.5\n",
		"scope/ALL0002/together.data": "",
	} {
		path := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for spec, want := range map[string][2]string{
		"hits":          {"Hit2.CSV 0 | hit10.csv 0 |", "hit3.wav: damaged"},
		"hits/ref.csv":  {"hit10.csv 0 | Hit2.CSV 0 |", "<nil>"},
		"scope":         {"F0001CH1.CSV 0 |", "<nil>"},
		"scope/ALL0002": {"", "holds no recordings"},
		"absent":        {"", "check the path"},
	} {
		sink, err := playStored(t.Context(), filepath.Join(folder, spec), wiredTo())
		if got := strings.Join(sink.calls, " "); got != want[0] || !strings.Contains(fmt.Sprint(err), want[1]) {
			t.Errorf("%s: got %q, %v; want %q", spec, got, err, want)
		}
	}
}
