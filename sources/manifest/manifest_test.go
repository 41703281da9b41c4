package manifest_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/sources/files/filestest"
	"panelwatch/sources/manifest"
)

var plate = panel.Layout(300, 200, 3)

var spellings = map[string]string{
	"clean":      "file,x_mm,y_mm,energy_j,class\nhits/a 1.wav,10.5,20,0.25,warning\n",
	"Excel":      "\ufeffsep=;\r\nFile;X (mm);Y (mm);Energy (J);Class;;\r\nhits\\a 1.wav;10,5;20;2,5E-01;Warning;;\r\n;;;;;;\r\n",
	"titles":     "Drop tests, bay 2\n\n# by the night shift\nclass\ty_mm\tx_mm\tfile\tenergy_j\tnote\n WARNING \t20\t10.5\t./hits/a 1.wav\t0.25\t\"two\nlines\"\n",
	"units row":  "file,x_mm,y_mm,energy_j,class\n,(mm),(mm),(J),-\n#old.wav,1,1\nhits/a 1.wav,10.5,20,0.25,warning\n",
	"quoted":     "\"file\",\"x_mm\",\"y_mm\",\"energy_j\",\"class\",\"angle_deg\"\r\"hits/a 1.wav\",\"10,5\",\"20\",\"0,25\",\"warning\",\"N/A\"",
	"many notes": "file;x_mm;y_mm;class;a;b;c;d;e;energy_j\nhits/a 1.wav;10,5;20;warning;x;x;x;x;x;0,25\n",
}

func TestSpellingsGiveTheSameRow(t *testing.T) {
	for name, text := range spellings {
		path := filestest.Write(t, "ref.csv", text)
		rows, err := manifest.Read(path, plate)
		want := impact.Label{At: panel.Point{XMM: 10.5, YMM: 20}, EnergyJ: 0.25, Class: impact.Warning}
		if err != nil || len(rows) != 1 || rows[0].Label != want || rows[0].File != filepath.Join(filepath.Dir(path), "hits", "a 1.wav") || !manifest.Is(path) {
			t.Errorf("%s: got %+v, %v", name, rows, err)
		}
	}
}

func TestArrivalTimes(t *testing.T) {
	rows, err := manifest.Read(filestest.Write(t, "ref.csv", "x_mm,y_mm,S2 (µs),S1_us,S3_us\n1,2,5.5,0,\n"), plate)
	if err != nil || rows[0].ArrivalUS[0] != 0 || rows[0].ArrivalUS[1] != 5.5 || !math.IsNaN(rows[0].ArrivalUS[2]) {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, words := range map[string]string{
		"a.wav,1,2\n":                                    "no header row",
		"file,x_mm,y_mm\n":                               "lists no hits",
		"file,x_mm,y_mm\na.wav,1,2\nb.wav,1,\n":          "line 3: the hit has no position",
		"file,x_mm,y_mm\na.wav,1,2000\n":                 "off the 300×200 mm panel",
		"file,x_mm,y_mm\na.wav,1,5,2,5\n":                "5 cells under 3 headings",
		"file,x_mm,y_mm\na.wav,1 cm,2\n":                 `x_mm is "1 cm"`,
		"file,x_mm,y_mm,x_mm\na.wav,1,2,3\n":             "appears twice",
		"file,x_mm,y_mm,class\na.wav,1,2,bad\n":          "safe, warning or danger",
		"file,x_mm,y_mm,energy_mj\na.wav,1,2,3\n":        "use energy_j",
		"file,x_mm,y_mm,energy_j\na.wav,1,2,\"1,250\"\n": "thousands or decimals",
		"x_mm,y_mm,file\n#REF!,2,a.wav\n":                `x_mm is "#REF!"`,
		"x_mm,y_mm,S1_us,S2_us\n1,2,3,4\n":               "no S3_us column",
	} {
		if _, err := manifest.Read(filestest.Write(t, "ref.csv", text), plate); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want %q", text, err, words)
		}
	}
}

func TestAppendKeepsWhatIsThere(t *testing.T) {
	for name, text := range spellings {
		path := filestest.Write(t, "ref.csv", text)
		before, _ := manifest.Read(path, plate)
		added := manifest.Row{File: filepath.Join(filepath.Dir(path), "=b.wav"), Label: impact.Label{At: panel.Point{XMM: 123.456, YMM: 4}, EnergyJ: 1.125, MassKG: 0.1}}
		if err := manifest.Append(path, added); err != nil {
			t.Fatal(err)
		}
		rows, err := manifest.Read(path, plate)
		if err != nil || len(rows) != 2 || rows[0].Label != before[0].Label || rows[1].Label != added.Label || rows[1].File != added.File {
			t.Errorf("%s: got %+v, %v", name, rows, err)
		}
		if saved, _ := os.ReadFile(path); !strings.Contains(string(saved), "./=b.wav") {
			t.Errorf("%s: a spreadsheet would take the name for a formula:\n%s", name, saved)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), "ref.csv")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		rows, _ := manifest.Read(path, plate)
		for _, row := range rows {
			if !plate.Contains(row.Label.At) || !(row.Label.EnergyJ >= 0) || math.IsInf(row.Label.EnergyJ, 0) {
				t.Errorf("accepted %+v", row)
			}
		}
	})
}
