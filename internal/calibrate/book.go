// Package calibrate runs a guided calibration, and keeps reference hits beside
// a model as a manifest and captures that train accepts.
package calibrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panelwatch/engine/detect"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/manifest"
)

// ManifestPath returns where the references of a model are listed.
func ManifestPath(modelPath string) string {
	return filepath.Join(strings.TrimSuffix(modelPath, filepath.Ext(modelPath))+"-references", "references.csv")
}

// book is a manifest and the captures beside it.
type book struct {
	path  string
	panel *panel.Panel
}

func (b book) rows() ([]manifest.Row, error) {
	if _, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return manifest.Read(b.path, b.panel)
}

func (b book) makeFolder() error {
	if err := os.Mkdir(filepath.Dir(b.path), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot make the folder %s: %w; name a model in a folder that you can write to", filepath.Dir(b.path), errors.Unwrap(err))
	}
	return nil
}

// add saves a capture and then lists it, so that the manifest never names a missing file.
func (b book) add(c *wave.Capture, label impact.Label) (file string, err error) {
	recording := detect.Recording(b.panel, c)
	if len(detect.Captures(b.panel, detect.Settings{}, recording)) == 0 {
		return "", errors.New("too little quiet precedes this hit for train to find it again; use a sharper one")
	}
	if err := b.makeFolder(); err != nil {
		return "", err
	}
	for number := 1; err == nil; number++ {
		file = filepath.Join(filepath.Dir(b.path), fmt.Sprintf("%03d.wav", number))
		_, err = os.Lstat(file)
	}
	if err := sources.WriteWAV(file, recording, b.panel); err != nil {
		return "", err
	}
	if err := manifest.Append(b.path, manifest.Row{File: file, Label: label}); err != nil {
		_ = os.Remove(file)
		return "", err
	}
	return file, nil
}

// remove strikes out the latest reference at a place. Its capture stays, as undo is one key.
func (b book) remove(at panel.Point) error {
	rows, err := b.rows()
	if err != nil {
		return err
	}
	for i, row := range slices.Backward(rows) {
		switch {
		case row.Label.At.DistanceMM(at) > 0.01:
		case len(rows) == 1:
			return os.Remove(b.path)
		default:
			return manifest.Write(b.path, slices.Delete(rows, i, i+1))
		}
	}
	return nil
}

// SaveReference adds a hit whose true position is known to the references
// beside a model, and says how to put it to use.
func SaveReference(modelPath string, m *model.Model, c *wave.Capture, at panel.Point) (string, error) {
	p := m.Panel
	switch {
	case !p.Contains(at):
		return "", fmt.Errorf("x %g, y %g mm is off the %g×%g mm plate; measure from its lower left corner", at.XMM, at.YMM, p.WidthMM, p.HeightMM)
	case c.InRingDown:
		return "", errors.New("this hit came while the panel was still ringing, so it would mislead as a reference")
	}
	b := book{ManifestPath(modelPath), p}
	file, err := b.add(c, impact.Label{At: at})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Saved as %s, at x %g, y %g mm, and listed in %s. It counts once you run 'panelwatch train' on that manifest. If the model came from another, add this hit to that one instead.",
		filepath.Base(file), at.XMM, at.YMM, b.path), nil
}
