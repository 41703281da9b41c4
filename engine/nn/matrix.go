package nn

import "github.com/viterin/vek/vek32"

// serialProducts is the size of product from which vek starts goroutines of its own.
const serialProducts = 100_000

func row(matrix []float32, i, width int) []float32 { return matrix[i*width : (i+1)*width] }

// multiply sets dst to a·b, where a has inner columns and b has inner rows.
// It is fast when b's rows, or with one column its length, are a multiple of 32.
func multiply(dst, a, b []float32, inner int) {
	rows, cols := len(a)/inner, len(b)/inner
	if !accelerated {
		multiplyPlainly(dst[:rows*cols], a, b, inner)
		return
	}
	chunk := max((serialProducts-1)/len(b), 1)
	for from := 0; from < rows; from += chunk {
		to := min(from+chunk, rows)
		vek32.MatMul_Into(dst[from*cols:to*cols], a[from*inner:to*inner], b, inner)
	}
}

// transpose writes the first cols columns of src's rows, which lie stride apart, as dst's rows.
func transpose(dst, src []float32, cols, stride int) {
	rows := len(dst) / cols
	for r := range rows {
		for c, v := range src[r*stride:][:cols] {
			dst[c*rows+r] = v
		}
	}
}

// sumRows sets dst to the sum of the matrix's rows, which are as long as dst.
func sumRows(dst, matrix []float32) {
	copy(dst, matrix)
	for i := 1; i < len(matrix)/len(dst); i++ {
		vek32.Add_Inplace(dst, row(matrix, i, len(dst)))
	}
}
