package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
	"panelwatch/internal/atomicfile"
	"panelwatch/sources"
	"panelwatch/sources/files"
	"panelwatch/sources/manifest"
	"panelwatch/sources/pcm"
	"panelwatch/sources/plate"
)

// TruthHeader heads the lines that WriteTruth writes.
const TruthHeader = "time_s,x_mm,y_mm,energy_j,class"

// WriteTruth writes one hit as a line of CSV.
func WriteTruth(w io.Writer, event plate.Event) {
	label := event.Label()
	fmt.Fprintf(w, "%.4f,%g,%g,%.3g,%s\n", event.TimeS, label.At.XMM, label.At.YMM, label.EnergyJ, label.Class)
}

// WriteCampaign fills an empty folder with panel.toml, a grid of references
// (ref.csv), and the scene's hits as a file each (test.csv) and as stream.wav.
func WriteCampaign(ctx context.Context, folder string, scene Scene, columns, rows int) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", folder)
	}
	var tests []plate.Hit
	for event := range scene.Events() {
		tests = append(tests, event.Hit)
	}
	p := scene.Rig.Panel
	if err := writeHits(ctx, folder, "ref", scene.Rig, plate.Campaign(plate.Grid(p, columns, rows), 1, plate.Graded()...)); err != nil {
		return err
	}
	text, err := toml.Marshal(p)
	return cmp.Or(err,
		atomicfile.Write(filepath.Join(folder, "panel.toml"), text),
		writeHits(ctx, folder, "test", scene.Rig, tests),
		WriteRecording(ctx, filepath.Join(folder, "stream.wav"), scene))
}

func writeHits(ctx context.Context, folder, name string, rig *plate.Plate, hits []plate.Hit) error {
	if err := os.MkdirAll(filepath.Join(folder, name), 0o755); err != nil {
		return fmt.Errorf("cannot make %s: %w; name another folder", folder, errors.Unwrap(err))
	}
	rows, indices := make([]manifest.Row, len(hits)), make([]int, len(hits))
	for i, hit := range hits {
		rows[i], indices[i] = manifest.Row{File: filepath.Join(folder, name, fmt.Sprintf("%03d.wav", i)), Label: hit.Label()}, i
	}
	failures := parallel.Map(ctx, indices, func(i int) error { return sources.WriteWAV(rows[i].File, rig.Record(hits[i]), rig.Panel) })
	if err := cmp.Or(append(failures, ctx.Err())...); err != nil {
		return err
	}
	return manifest.Write(filepath.Join(folder, name+".csv"), rows)
}

// WriteRecording saves the scene as a new 16-bit WAV file.
func WriteRecording(ctx context.Context, path string, scene Scene) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; name another file", path, errors.Unwrap(err))
	}
	p := scene.Rig.Panel
	_, channels := sources.Wired(nil, p)
	wav := files.NewWAVWriter(file, channels, scene.Rig.RateHz, pcm.S16LE, p.FullScaleVolts)
	wav.Name(sources.WiredNames(p))
	err = each(ctx, scene.Stream(), nil, func(b wave.Block) error { return wav.Write(wired(b.Volts, p)) })
	return cmp.Or(err, wav.Close(), file.Close())
}
