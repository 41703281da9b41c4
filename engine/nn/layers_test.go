package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/viterin/vek/vek32"
)

func assertClose(t *testing.T, got, want []float32) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-3*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("value %d is %g, want %g", i, got[i], want[i])
		}
	}
}

func TestWorkedExamples(t *testing.T) {
	for name, c := range map[string]struct {
		in                   Shape
		layer                Layer
		weights, input, want []float32
	}{
		"dense":                {Shape{2, 1, 1}, Dense(2), []float32{1, 2, 3, 4, 10, 20}, []float32{1, -1}, []float32{9, 19}},
		"pointwise":            {Shape{2, 1, 2}, Pointwise(1), []float32{1, 10, 0.5}, []float32{1, 2, 3, 4}, []float32{31.5, 42.5}},
		"leaky ReLU":           {Shape{1, 1, 2}, LeakyReLU(), nil, []float32{3, -100}, []float32{3, -1}},
		"dropout, once taught": {Shape{1, 1, 2}, Dropout(0.9), nil, []float32{3, 4}, []float32{3, 4}},
		"layer norm":           {Shape{2, 1, 2}, LayerNorm(), []float32{2, 3, 0, 10}, []float32{1, 9, 5, 3}, []float32{-2, 2, 13, 7}},
		"convolution":          {Shape{1, 2, 3}, Conv(1, 2, 2), []float32{1, 0, 0, 10, 0.5}, []float32{1, 2, 3, 4, 5, 6}, []float32{51.5, 62.5}},
		"pooling":              {Shape{1, 3, 3}, MaxPool(2, 2), nil, []float32{1, 5, -2, 3, 4, -1, 7, 8, -9}, []float32{5, -1, 8, -9}},
		"residual":             {Shape{1, 1, 2}, Residual(Pointwise(1)), []float32{2, 1}, []float32{1, 2}, []float32{4, 7}},
	} {
		t.Run(name, func(t *testing.T) {
			assertClose(t, Design{c.in, []Layer{c.layer}}.New(c.weights).Forward(c.input), c.want)
		})
	}
}

func TestAttentionFollowsItsDefinition(t *testing.T) {
	const channels, tokens, heads, depth = 6, 9, 3, 2
	for _, size := range []float64{1, 30} { // the larger would overflow a careless softmax
		random := rand.New(rand.NewPCG(5, 6))
		design := Design{Shape{channels, 1, tokens}, []Layer{SelfAttention(heads)}}
		weights, x := randomValues(random, design.Parameters(), 0.5), randomValues(random, channels*tokens, size)

		rest := weights
		project := func(x []float32, biased bool) []float32 {
			y, matrix := make([]float32, len(x)), rest
			rest = rest[channels*channels:]
			for i := range y {
				for c := range channels {
					y[i] += matrix[i/tokens*channels+c] * x[c*tokens+i%tokens]
				}
				if biased {
					y[i] += rest[i/tokens]
				}
			}
			if biased {
				rest = rest[channels:]
			}
			return y
		}
		q, k, v, mixed := project(x, true), project(x, false), project(x, true), make([]float32, len(x))
		for i := range mixed {
			channel, query := i/tokens, i%tokens
			scores := make([]float32, tokens)
			for key := range scores {
				for c := channel - channel%depth; c < channel-channel%depth+depth; c++ {
					scores[key] += q[c*tokens+query] * k[c*tokens+key] / math.Sqrt2
				}
			}
			Softmax(scores)
			for key, share := range scores {
				mixed[i] += share * v[channel*tokens+key]
			}
		}
		assertClose(t, design.New(weights).Forward(x), project(mixed, true))
	}
}

func TestSoftmaxSurvivesLargeScores(t *testing.T) {
	scores := []float32{1000, 1000 + float32(math.Log(3)), -1000}
	Softmax(scores)
	assertClose(t, scores, []float32{0.25, 0.75, 0})
}

func TestDropoutDropsItsShareAndKeepsTheMean(t *testing.T) {
	const n = 20000
	net, ones := Design{Shape{1, 1, n}, []Layer{Dropout(0.1)}}.New(nil), make([]float32, n)
	for i := range ones {
		ones[i] = 1
	}
	net.dropout = rand.New(rand.NewPCG(7, 8))
	var dropped, sum float64
	for _, y := range net.Forward(ones) {
		if sum += float64(y); y == 0 {
			dropped++
		}
	}
	if math.Abs(dropped/n-0.1) > 0.01 || math.Abs(sum/n-1) > 0.01 {
		t.Errorf("dropped %.3f with a mean of %.3f, want 0.1 and 1", dropped/n, sum/n)
	}
}

func TestForwardAllocatesNothing(t *testing.T) {
	design := Design{Shape{4, 3, 8}, []Layer{Conv(4, 2, 2), MaxPool(2, 2), SelfAttention(2), LayerNorm(), LeakyReLU(), Dense(2)}}
	net, input := design.New(make([]float32, design.Parameters())), make([]float32, design.In.Len())
	if allocations := testing.AllocsPerRun(5, func() { net.Forward(input) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestBothWaysOfMultiplyingAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, size := range [][3]int{{1, 1, 1}, {5, 7, 1}, {3, 2, 33}, {4, 9, 6}, {40, 100, 64}} {
		rows, inner, cols := size[0], size[1], size[2]
		a, b := randomValues(random, rows*inner, 1), randomValues(random, inner*cols, 1)
		for _, product := range []func(dst, a, b []float32, inner int){multiply, multiplyPlainly} {
			got := randomValues(random, rows*cols, 1)
			product(got, a, b, inner)
			assertClose(t, got, vek32.MatMul(a, b, inner))
		}
	}
}

func TestPlainExponentialIsAccurateOverItsRange(t *testing.T) {
	for x := float32(-maxExponent); x <= maxExponent; x += 0.013 {
		got := []float32{x}
		if exponentiatePlainly(got); math.Abs(float64(got[0])/math.Exp(float64(x))-1) > 1e-5 {
			t.Fatalf("exp(%g) is %g", x, got[0])
		}
	}
}
