package nn

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// accelerated is false on arm64 and macOS, where vek has no assembly. Training
// there is several times quicker with the two kernels below than with vek's.
var accelerated = vek32.Info().Acceleration

// multiplyPlainly takes several products at a time.
func multiplyPlainly(dst, a, b []float32, inner int) {
	cols := len(b) / inner
	for r := range len(a) / inner {
		out, x := row(dst, r, cols), row(a, r, inner)
		if cols == 1 {
			out[0] = dot(x, b)
			continue
		}
		clear(out)
		k := 0
		for ; k+4 <= inner; k += 4 {
			x0, x1, x2, x3 := x[k], x[k+1], x[k+2], x[k+3]
			b0, b1, b2, b3 := b[k*cols:][:len(out)], b[(k+1)*cols:][:len(out)], b[(k+2)*cols:][:len(out)], b[(k+3)*cols:][:len(out)]
			for c := range out {
				out[c] += (x0*b0[c] + x1*b1[c]) + (x2*b2[c] + x3*b3[c])
			}
		}
		for ; k < inner; k++ {
			xk, bk := x[k], b[k*cols:][:len(out)]
			for c := range out {
				out[c] += xk * bk[c]
			}
		}
	}
}

func dot(x, y []float32) (sum float32) {
	var s0, s1, s2, s3 float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		sum += v * y[i]
	}
	return sum + s0 + s1 + s2 + s3
}

// exponentiate replaces values, none larger in size than maxExponent, with their exponentials.
func exponentiate(values []float32) {
	if accelerated {
		vek32.Exp_Inplace(values)
	} else {
		exponentiatePlainly(values)
	}
}

// exponentiatePlainly writes eˣ as 2ⁿ·eʳ, with r small enough for a short series.
func exponentiatePlainly(values []float32) {
	const bias, mantissaBits = 127, 23
	for i, x := range values {
		biased := int32(x*math.Log2E + (bias + 0.5))
		r := x - float32(biased-bias)*math.Ln2
		series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720))))))
		values[i] = series * math.Float32frombits(uint32(biased)<<mantissaBits)
	}
}
