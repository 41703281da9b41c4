package gp

// Sym2 is a symmetric 2×2 matrix.
type Sym2 struct{ XX, XY, YY float64 }

func (s Sym2) det() float64 { return s.XX*s.YY - s.XY*s.XY }

func (s Sym2) inverse() Sym2 { return Sym2{s.YY, -s.XY, s.XX}.scaled(1 / s.det()) }

func (s Sym2) scaled(by float64) Sym2 { return Sym2{by * s.XX, by * s.XY, by * s.YY} }

func (s Sym2) plus(t Sym2) Sym2 { return Sym2{s.XX + t.XX, s.XY + t.XY, s.YY + t.YY} }

func (s Sym2) times(v [2]float64) [2]float64 {
	return [2]float64{s.XX*v[0] + s.XY*v[1], s.XY*v[0] + s.YY*v[1]}
}

func outer(v [2]float64) Sym2 { return Sym2{v[0] * v[0], v[0] * v[1], v[1] * v[1]} }
