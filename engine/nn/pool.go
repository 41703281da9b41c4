package nn

// MaxPool keeps the largest value of each window of rows × cols. Windows cut by the edge count.
func MaxPool(rows, cols int) Layer {
	return func(_ *Net, in Shape) (step, Shape) {
		out := Shape{in.Channels, (in.Rows + rows - 1) / rows, (in.Cols + cols - 1) / cols}
		p := &maxPool{in: in, out: out, window: rows * cols, y: out.alloc(), dx: in.alloc()}
		for o := range out.plane() {
			for w := range p.window {
				r, c := o/out.Cols*rows+w/cols, o%out.Cols*cols+w%cols
				p.sources = append(p.sources, int32(min(r, in.Rows-1)*in.Cols+min(c, in.Cols-1)))
			}
		}
		p.winners = make([]int32, out.Len())
		return p, out
	}
}

type maxPool struct {
	in, out Shape
	window  int
	sources []int32 // the windows of one channel, one after another
	winners []int32
	y, dx   []float32
}

func (p *maxPool) forward(x []float32) []float32 {
	for c := range p.in.Channels {
		x, y, winners := row(x, c, p.in.stride()), row(p.y, c, p.out.stride()), p.winners[c*p.out.plane():]
		for o := range p.out.plane() {
			window := p.sources[o*p.window:][:p.window]
			winner := window[0]
			for _, i := range window[1:] {
				if x[i] > x[winner] {
					winner = i
				}
			}
			y[o], winners[o] = x[winner], winner
		}
	}
	return p.y
}

func (p *maxPool) backward(dy []float32) []float32 {
	clear(p.dx)
	for c := range p.in.Channels {
		dx, dy := row(p.dx, c, p.in.stride()), row(dy, c, p.out.stride())
		for o, winner := range p.winners[c*p.out.plane():][:p.out.plane()] {
			dx[winner] = dy[o]
		}
	}
	return p.dx
}
