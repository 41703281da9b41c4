package classify

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

func newRig(sensors int, rateHz float64, dead ...int) *plate.Plate {
	return plate.New(plate.Config{Panel: plate.Layout(300, 200, sensors), RateHz: rateHz, Dead: dead})
}

func graded(rig *plate.Plate) []impact.Reference {
	return rig.References(plate.Campaign(plate.Grid(rig.Panel, 4, 3), 1, plate.Graded()...))
}

// offGrid returns hits of each class at places that training did not see.
func offGrid(rig *plate.Plate, change func(*plate.Hit)) []impact.Reference {
	hits := plate.Campaign(plate.Anywhere(rig.Panel, 10, 1), 1, plate.Graded()...)
	for i := range hits {
		change(&hits[i])
	}
	return rig.References(hits)
}

func unchanged(*plate.Hit) {}

func mustTrain(kind string, references []impact.Reference) *Classifier {
	c, err := Train(context.Background(), kind, references, nil)
	if err != nil {
		panic(err)
	}
	return c
}

var sixSensors = sync.OnceValue(func() *Classifier { return mustTrain("", graded(newRig(6, 48e3))) })

// tally returns the shares of the hits that are classed rightly, and that are unfamiliar.
func tally(c *Classifier, hits []impact.Reference, usable []bool) (right, unfamiliar float64) {
	for _, hit := range hits {
		answer := c.Classify(hit.Capture, usable)
		if answer.Class == hit.Class {
			right++
		}
		if answer.Unfamiliar {
			unfamiliar++
		}
	}
	return right / float64(len(hits)), unfamiliar / float64(len(hits))
}

func assertClassifies(t *testing.T, c *Classifier, hits []impact.Reference, usable []bool) {
	t.Helper()
	if right, unfamiliar := tally(c, hits, usable); right < 0.85 || unfamiliar > 0.1 {
		t.Errorf("%.0f%% right and %.0f%% unfamiliar", 100*right, 100*unfamiliar)
	}
}

func TestNetworksHaveThePapersParameters(t *testing.T) {
	for kind, want := range map[string]int{Transformer: 37_059, CNN: 42_819} {
		if got := networks[kind].design(8).Parameters(); got != want {
			t.Errorf("the %s has %d parameters, want %d", kind, got, want)
		}
	}
}

func TestEveryNumberOfSensorsHasANetwork(t *testing.T) {
	for sensors := 3; sensors <= 32; sensors++ {
		for _, kind := range Kinds {
			c := &Classifier{Kind: kind, Classes: impact.Graded, Typical: slices.Repeat([]float32{1}, sensors*bins)}
			c.Weights = slices.Repeat([]float32{0.01}, c.design().Parameters())
			if p := c.predict(c.Typical); !(math.Abs(float64(p[0])-1.0/3) < 1e-3) {
				t.Errorf("the %s of equal weights gives %v with %d sensors", kind, p, sensors)
			}
		}
	}
}

func TestLearnsClassesAtNewPlaces(t *testing.T) {
	for _, c := range []struct {
		kind    string
		sensors int
	}{{Transformer, 3}, {Transformer, 32}, {CNN, 5}} {
		t.Run(fmt.Sprint(c.kind, c.sensors), func(t *testing.T) {
			rig := newRig(c.sensors, 20e3)
			assertClassifies(t, mustTrain(c.kind, graded(rig)), offGrid(rig, unchanged), nil)
		})
	}
}

func TestClassifiesAtOtherRatesThanTheReferences(t *testing.T) {
	for _, rateHz := range []float64{12e3, 48e3, 250e3} {
		assertClassifies(t, sixSensors(), offGrid(newRig(6, rateHz), unchanged), nil)
	}
}

func TestDeadChannelDoesNotSoftenAHit(t *testing.T) {
	hits := offGrid(newRig(6, 48e3, 2), unchanged)
	assertClassifies(t, sixSensors(), hits, []bool{true, true, false, true, true, true})
	if answer := sixSensors().Classify(hits[0].Capture, make([]bool, 6)); answer != nil {
		t.Errorf("with no usable sensor it answered %+v", answer)
	}
}

func TestHitsUnlikeTheReferencesAreUnfamiliar(t *testing.T) {
	rig := newRig(6, 48e3)
	cut := offGrid(rig, unchanged)
	for _, hit := range cut {
		for s, row := range hit.Capture.Volts {
			hit.Capture.Volts[s] = row[:hit.Capture.Trigger+480]
		}
	}
	for name, hits := range map[string][]impact.Reference{
		"soft":        offGrid(rig, func(h *plate.Hit) { h.Tip = plate.Soft }),
		"far lighter": offGrid(rig, func(h *plate.Hit) { h.HeightMM /= 200 }),
		"cut short":   cut,
	} {
		if _, unfamiliar := tally(sixSensors(), hits, nil); unfamiliar < 1 {
			t.Errorf("%s: only %.0f%% are unfamiliar", name, 100*unfamiliar)
		}
	}
}

func TestFarHarderHitsAreDangerAndUnfamiliar(t *testing.T) {
	for _, hit := range offGrid(newRig(6, 48e3), unchanged) {
		for _, gain := range []float32{10, 100} {
			louder := &wave.Capture{RateHz: hit.Capture.RateHz, Trigger: hit.Capture.Trigger}
			for s, row := range hit.Capture.Volts {
				louder.Volts = append(louder.Volts, nil)
				for _, v := range row {
					louder.Volts[s] = append(louder.Volts[s], gain*v)
				}
			}
			if answer := sixSensors().Classify(louder, nil); answer.Class != impact.Danger || !answer.Unfamiliar {
				t.Fatalf("%g times a %s hit gave %+v", gain, hit.Class, answer)
			}
		}
	}
}

func TestTrainingRepeatsExactlyOnOneCore(t *testing.T) {
	want := sixSensors()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got := mustTrain("", graded(newRig(6, 48e3))); !slices.Equal(got.Weights, want.Weights) {
		t.Error("the weights differ")
	}
}

func TestSavedClassifierAnswersAlikeFromManyGoroutines(t *testing.T) {
	var file bytes.Buffer
	var loaded Classifier
	if err := errors.Join(gob.NewEncoder(&file).Encode(sixSensors()), gob.NewDecoder(&file).Decode(&loaded)); err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for _, hit := range offGrid(newRig(6, 48e3), unchanged) {
		want := sixSensors().Classify(hit.Capture, nil)
		group.Go(func() {
			if got := loaded.Classify(hit.Capture, nil); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
	group.Wait()
}

func TestOnlyTheReferencesClassesAreOffered(t *testing.T) {
	references := graded(newRig(4, 20e3))
	for i, r := range references {
		if r.Class == impact.Warning {
			references[i].Class = ""
		}
	}
	answer := mustTrain("", references).Classify(references[2].Capture, nil)
	if _, offered := answer.Probabilities[impact.Warning]; offered || answer.Class != impact.Danger {
		t.Errorf("got %+v", answer)
	}
	if c := mustTrain("", references[:2]); c != nil {
		t.Error("one class gave a classifier")
	}
}

func TestTrainRefusesAnUnknownKind(t *testing.T) {
	if _, err := Train(t.Context(), "lstm", nil, nil); err == nil || !strings.Contains(err.Error(), "transformer or cnn") {
		t.Errorf("got %v", err)
	}
}
