package files_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panelwatch/sources/files"
	"panelwatch/sources/files/filestest"
)

// content is all that a file gave.
type content struct {
	*files.File
	values []float32
	starts []int64 // of each unbroken stretch
}

func readAll(path string) (content, error) {
	f, err := files.OpenWhole(context.Background(), path)
	if err != nil {
		return content{}, err
	}
	defer f.Close()
	c, next := content{File: f}, int64(-1)
	err = f.Read(func(b files.Block) error {
		if b.Start != next {
			c.starts = append(c.starts, b.Start)
		}
		if c.values, next = append(c.values, b.Values...), b.Start+int64(len(b.Values)/len(f.Channels)); len(c.values) > 1<<24 {
			return errors.New("too long for a test")
		}
		return nil
	})
	return c, err
}

func mustRead(t *testing.T, path string) content {
	t.Helper()
	c, err := readAll(path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func near(a, b float32) bool {
	return a == b || math.Abs(float64(a-b)) <= 1e-6*math.Abs(float64(b)) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

func (c content) check(t *testing.T, rateHz float64, channels int, values ...float32) {
	t.Helper()
	if c.RateHz != rateHz || len(c.Channels) != channels || !slices.EqualFunc(c.values, values, near) {
		t.Errorf("got %g S/s, %d channels, %.200s\nwant %g S/s, %d channels, %.200s", c.RateHz, len(c.Channels), fmt.Sprint(c.values), rateHz, channels, fmt.Sprint(values))
	}
}

func (c content) noted(words string) bool {
	return strings.Contains(strings.Join(c.Notes, "\n"), words)
}

func wantRefusal(t *testing.T, path, words string) {
	t.Helper()
	if _, err := readAll(path); err == nil || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), filepath.Base(path)) {
		t.Errorf("got %v, want the file's name and %q", err, words)
	}
}

func noise(channels, frames int) filestest.Take {
	random := rand.New(rand.NewPCG(1, 2))
	counts := make([]int16, channels*frames)
	for i := range counts {
		counts[i] = int16(random.NormFloat64() * 300)
	}
	return filestest.Take{Counts: counts, Channels: channels, RateHz: 200_000, FullScaleVolts: 10}
}

// volts returns the values as a panel of 10 V full scale would take them.
func (c content) volts() []float32 {
	volts := slices.Clone(c.values)
	for i := range volts {
		if fullScale := c.Channels[i%len(c.Channels)].FullScale; fullScale != 0 {
			volts[i] *= 10 / fullScale
		}
	}
	return volts
}

func TestEveryFormatGivesItsSamples(t *testing.T) {
	take := noise(5, 9100) // several blocks, pages, segments and records
	for _, format := range filestest.Formats {
		t.Run(format.File, func(t *testing.T) {
			encoded, rateHz := format.Encode(t, take), take.RateHz
			if strings.HasSuffix(format.File, ".npy") {
				rateHz = 0
			}
			c := mustRead(t, filestest.Write(t, format.File, encoded))
			c.values = c.volts()
			c.check(t, rateHz, 5, take.Volts()...)
			if len(c.starts) != 1 || c.Notes != nil || c.Channels[4].Samples != 9100 {
				t.Errorf("stretches %v, notes %q, channels %+v", c.starts, c.Notes, c.Channels)
			}
			if format.File != "v4.mat" { // which has no signature
				if renamed := mustRead(t, filestest.Write(t, "capture.bin", encoded)); renamed.Format != c.Format && c.Format != "LVM" {
					t.Errorf("under another name it is read as %s", renamed.Format)
				}
			}
		})
	}
}

func TestCutOffRecordingGivesWhatItHolds(t *testing.T) {
	take := noise(3, 40_000)
	want := take.Volts()
	for _, format := range filestest.Formats {
		t.Run(format.File, func(t *testing.T) {
			whole := format.Encode(t, take)
			path := filestest.Write(t, format.File, whole[:len(whole)*5/6-3])
			if format.File == "arrays.npz" {
				wantRefusal(t, path, "damaged at byte")
				return
			}
			c := mustRead(t, path)
			held := 0
			for i, v := range c.volts() {
				if near(v, want[i]) {
					held++
				} else if !math.IsNaN(float64(v)) && c.Format != "Vallen" { // which pads a channel that ends early
					t.Fatalf("sample %d is %g, want %g", i, v, want[i])
				}
			}
			if held < len(want)/2 || !c.noted("cut off") && c.Format != "WAV" { // these WAV files declare no length
				t.Errorf("%d of %d samples, notes %q", held, len(want), c.Notes)
			}
		})
	}
}

// The files in testdata were saved by SciPy and NumPy, and hold the same samples.
func TestFilesSavedBySciPyAndNumPy(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.*")
	if len(paths) < 10 {
		t.Fatalf("only %d files", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			mustRead(t, path).check(t, 10_000, 2, .5, -1, -.25, 2, 1, -3, 0, 4, -2, .5, .75, 0, .125, 1, 1.5, -.5)
		})
	}
}

func TestOddArrays(t *testing.T) {
	read := func(content []byte) content { return mustRead(t, filestest.Write(t, "odd.npy", content)) }
	read(filestest.NPY("<f2", []uint16{0x3C00, 0xC100, 0x0200, 0x7E00}, 4)).check(t, 0, 1, 1, -2.5, 0x1p-15, missing)
	read(filestest.NPY("<f8", []float64{42}, 1, 1)).check(t, 0, 1, 42)
	ramps := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
	read(filestest.NPY("<f4", ramps, 7, 2)).check(t, 0, 2, ramps...)
}

func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct{ content, words string }{
		"empty.wav":   {"", "empty"},
		"v73.mat":     {fmt.Sprintf("%-124s\x00\x02IM", "MATLAB 7.0 MAT-file"), "'-v7'"},
		"octave.mat":  {"# Created by Octave", "-v7"},
		"wide.npy":    {string(filestest.NPY("<f4", []float32{}, 5000, 2000)), "limit is 256"},
		"vast.npy":    {string(filestest.NPY("<f4", []float32{}, math.MaxInt32, math.MaxInt32)), "beyond the limit"},
		"cube.npy":    {string(filestest.NPY("<f4", make([]float32, 8), 2, 2, 2)), "3 dimensions"},
		"complex.npy": {string(filestest.NPY("<c8", make([]float32, 8), 4)), `"<c8"`},
		"picture.png": {"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a table of numbers"},
		"broken.tdms": {"not a segment, though long enough", "damaged at byte 0"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, filestest.Write(t, name, test.content), test.words) })
	}
}

func TestLargeTableGoesThroughATemporaryFile(t *testing.T) {
	temporary := t.TempDir()
	path := filestest.Write(t, "long.csv", "a,b,c,d,e,f,g,h\n"+strings.Repeat("1,2,3,4,5,6,7,8\n0,1,0,1,0,1,0,1\n", 110_000))
	t.Setenv("TMPDIR", temporary)
	summary, err := files.Summarize(t.Context(), path)
	if left, _ := os.ReadDir(temporary); err != nil || summary.Samples != 220_000 || *summary.Max[7] != 8 || *summary.Min[7] != 1 || len(left) > 0 {
		t.Errorf("got %+v, %v, leaving %v", summary, err, left)
	}
}

func TestSummaryLeavesMarksOutOfTheRange(t *testing.T) {
	s, err := files.Summarize(t.Context(), filestest.Write(t, "marks.csv", "a,b,c\n1,∞,NaN\n-∞,2,NaN\n3,9.9E37,NaN\n-1,-2,NaN\n"))
	if err != nil || s.Samples != 4 || *s.Min[0] != -1 || *s.Max[1] != 2 || s.Min[2] != nil || s.RateHz != nil {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestReadingAllocatesNothingABlock(t *testing.T) {
	for _, format := range filestest.Formats {
		if format.File != "s16.wav" && format.File != "daqmx.tdms" {
			continue
		}
		allocations := func(frames int) float64 {
			f, err := files.Open(t.Context(), filestest.Write(t, format.File, format.Encode(t, noise(4, frames))))
			if err != nil {
				t.Fatal(err)
			}
			defer f.Close()
			return testing.AllocsPerRun(2, func() { _ = f.Read(func(files.Block) error { return nil }) })
		}
		if short, long := allocations(100_000), allocations(300_000); long > short {
			t.Errorf("%s: %g allocations for a short file and %g for a long one", format.File, short, long)
		}
	}
}

// FuzzOpen covers every reader: the first argument picks the file's ending.
func FuzzOpen(f *testing.F) {
	endings := []string{".wav", ".csv", ".lvm", ".tdms", ".mat", ".npy", ".npz", ".tradb"}
	seed := func(name string, content []byte) { f.Add(uint8(slices.Index(endings, filepath.Ext(name))), content) }
	for _, format := range filestest.Formats {
		seed(format.File, format.Encode(f, noise(2, 20)))
	}
	paths, _ := filepath.Glob("testdata/*.*")
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		seed(path, content)
	}
	for _, test := range tables {
		seed(".csv", []byte(test.text()))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, ending uint8, content []byte) {
		path := filepath.Join(folder, "fuzz"+endings[int(ending)%len(endings)])
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		c, err := readAll(path)
		if err != nil {
			return
		}
		if len(c.values)%len(c.Channels) != 0 || !slices.IsSorted(c.starts) || !(c.RateHz >= 0) {
			t.Fatalf("%d values in %d channels at %g S/s, from %v", len(c.values), len(c.Channels), c.RateHz, c.starts)
		}
		for i, v := range c.values {
			if c.Channels[i%len(c.Channels)].Finite && !(math.Abs(float64(v)) < files.LargestValue) {
				t.Fatalf("value %d is %g in a channel said to be finite", i, v)
			}
		}
	})
}

// BenchmarkRead opens and reads eight channels. The larger size makes a CSV of 200 MB.
func BenchmarkRead(b *testing.B) {
	for _, format := range filestest.Formats {
		for _, frames := range []int{150_000, 1_500_000} {
			b.Run(fmt.Sprintf("%s/%d", format.File, frames), func(b *testing.B) {
				encoded := format.Encode(b, noise(8, frames))
				path := filestest.Write(b, format.File, encoded)
				b.SetBytes(int64(len(encoded)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := files.Summarize(b.Context(), path); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(8*frames*b.N)/1e6/b.Elapsed().Seconds(), "Msamples/s")
			})
		}
	}
}
