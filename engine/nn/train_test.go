package nn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var corners = [][]float32{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}

// exclusiveOr needs a hidden layer, and draws on every source of chance in training.
func exclusiveOr() (Design, Lesson) {
	return Design{Shape{1, 1, 2}, []Layer{Dense(16), LeakyReLU(), Dropout(0.02), Dense(1)}}, Lesson{
		Examples: len(corners), Steps: 300, Rate: 0.03,
		Input: func(dst []float32, example int, random *rand.Rand) {
			copy(dst, corners[example])
			dst[0] += 0.01 * random.Float32()
		},
		Gradient: func(output []float32, example int) { output[0] -= corners[example][0] * corners[example][1] },
	}
}

func TestTrainLearnsTheSameWeightsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	design, lesson := exclusiveOr()
	var first []float32
	for _, cores := range []int{1, 2, 3, 16} {
		runtime.GOMAXPROCS(cores)
		weights, err := Train(t.Context(), design, lesson)
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = weights
		} else if !slices.Equal(weights, first) {
			t.Errorf("%d cores gave other weights than one", cores)
		}
	}
	for _, corner := range corners {
		if got := design.New(first).Forward(corner)[0]; math.Abs(float64(got-corner[0]*corner[1])) > 0.15 {
			t.Errorf("%v gives %g", corner, got)
		}
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	design, lesson := exclusiveOr()
	last := 0
	lesson.Progress = func(done, _ int) {
		if last = done; done == 5 {
			cancel()
		}
	}
	if _, err := Train(ctx, design, lesson); !errors.Is(err, context.Canceled) || last != 5 {
		t.Errorf("stopped after step %d with %v", last, err)
	}
}

func TestAdamFollowsItsDefinition(t *testing.T) {
	const rate, decay = 0.1, 0.5
	weights, optimiser := []float32{1}, newAdam(1)
	want, mean, square := 1.0, 0.0, 0.0
	for i, g := range []float64{2, -1, 0.5, 3} {
		optimiser.step(weights, []float32{float32(g)}, rate, decay)
		mean, square = meanMemory*mean+(1-meanMemory)*g, squareMemory*square+(1-squareMemory)*g*g
		unbiased := func(v, memory float64) float64 { return v / (1 - math.Pow(memory, float64(i+1))) }
		want -= rate * (decay*want + unbiased(mean, meanMemory)/math.Sqrt(unbiased(square, squareMemory)))
		assertClose(t, weights, []float32{float32(want)})
	}
}
