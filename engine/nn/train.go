package nn

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/viterin/vek/vek32"
)

// A batch is always cut into the same shards, each with its own random numbers,
// and their gradients are added in order. So the number of cores changes nothing.
const (
	shards    = 4
	shardSize = 4

	// BatchSize is the number of examples in one step of training.
	BatchSize = shards * shardSize
)

// Lesson says what to learn. Input and Gradient are called from several goroutines.
type Lesson struct {
	Examples int
	Steps    int
	Rate     float64 // Adam's peak learning rate
	Decay    float64 // of the weights, apart from the gradient as in AdamW

	// Input writes an example, which it may vary at random.
	Input func(dst []float32, example int, random *rand.Rand)
	// Gradient replaces the network's output with the loss's gradient.
	Gradient func(output []float32, example int)
	// Progress may be nil.
	Progress func(done, total int)
}

// Train returns weights for the design, the same ones each time.
func Train(ctx context.Context, design Design, lesson Lesson) ([]float32, error) {
	random := rand.New(rand.NewPCG(0, 0))
	weights := design.randomWeights(random)
	optimiser := newAdam(len(weights))
	deck := deck{order: random.Perm(lesson.Examples), random: random}

	var busy sync.WaitGroup
	var team [shards]*shard
	for i := range team {
		s := &shard{design.New(weights), make([]float32, design.In.Len()), make(chan [shardSize]int, 1)}
		s.net.dropout = rand.New(rand.NewPCG(0, uint64(i+1)))
		team[i] = s
		go s.work(lesson, &busy)
		defer close(s.examples)
	}

	for step := range lesson.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		busy.Add(shards)
		for _, s := range team {
			s.examples <- deck.deal()
		}
		busy.Wait()
		gradients := team[0].net.gradients
		for _, s := range team[1:] {
			vek32.Add_Inplace(gradients, s.net.gradients)
		}
		optimiser.step(weights, gradients, lesson.Rate*schedule(step, lesson.Steps), lesson.Decay)
		if lesson.Progress != nil {
			lesson.Progress(step+1, lesson.Steps)
		}
	}
	return weights, nil
}

// schedule warms up over a tenth of the steps, and falls to zero along a cosine.
func schedule(step, steps int) float64 {
	done := (float64(step) + 0.5) / float64(steps)
	return min(10*done, 1) * (1 + math.Cos(math.Pi*done)) / 2
}

type shard struct {
	net      *Net
	input    []float32
	examples chan [shardSize]int
}

func (s *shard) work(lesson Lesson, busy *sync.WaitGroup) {
	for examples := range s.examples {
		clear(s.net.gradients)
		for _, example := range examples {
			lesson.Input(s.input, example, s.net.dropout)
			output := s.net.Forward(s.input)
			lesson.Gradient(output, example)
			s.net.backward(output)
		}
		busy.Done()
	}
}

// deck deals every example once before it shuffles.
type deck struct {
	order  []int
	next   int
	random *rand.Rand
}

func (d *deck) deal() (hand [shardSize]int) {
	for i := range hand {
		if d.next == len(d.order) {
			d.random.Shuffle(len(d.order), func(a, b int) { d.order[a], d.order[b] = d.order[b], d.order[a] })
			d.next = 0
		}
		hand[i] = d.order[d.next]
		d.next++
	}
	return hand
}
