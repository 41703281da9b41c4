package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/plate"
)

func TestTrainNamesWhatItCouldNotUseAndRepeats(t *testing.T) {
	places := struckFolder(t, 20)
	manifest := "file,x_mm,y_mm\nhits/gone.wav,10,10\nsilent.wav,20,20\n"
	places[4].XMM, places[4].YMM = 300-places[4].XMM, 200-places[4].YMM
	for i, at := range places {
		manifest += fmt.Sprintf("hits/%d.wav,%g,%g\n", i+1, at.XMM, at.YMM)
	}
	rig := plate.New(plate.Config{})
	silence := wave.Recording{Format: rig.Format(), Volts: make([]float32, 6*4000)}
	if err := errors.Join(os.WriteFile("ref.csv", []byte(manifest), 0o600), sources.WriteWAV("silent.wav", silence, rig.Panel)); err != nil {
		t.Fatal(err)
	}

	var models [][]byte
	for range 2 {
		out, notes, err := runCommand(t.Context(), trainCommand(), "ref.csv", "--panel", "panel.toml", "-o", "panel.model")
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"gone.wav", "silent.wav: the recording holds no hit", "5.wav: labelled", "19 of 22 used", "expect", "uncalibrated"} {
			if !strings.Contains(out+notes, want) {
				t.Errorf("no %q in:\n%s%s", want, notes, out)
			}
		}
		file, _ := os.ReadFile("panel.model")
		models = append(models, file)
	}
	if len(models[0]) == 0 || !bytes.Equal(models[0], models[1]) {
		t.Error("two runs wrote different models")
	}
}
