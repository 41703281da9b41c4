// Package search minimises costly functions of one variable.
package search

import "math"

// Line returns where f is least between lo and hi, to about tolerance. It
// tries count evenly spaced points, so that it settles in the deepest basin,
// then closes in with parabolas.
func Line(f func(float64) float64, lo, hi float64, count int, tolerance float64) (x, least float64) {
	type point struct{ x, y float64 }
	points := make([]point, count)
	best := 0
	for i := range points {
		at := lo + (hi-lo)*float64(i)/float64(count-1)
		if points[i] = (point{at, f(at)}); points[i].y < points[best].y {
			best = i
		}
	}
	left, mid, right := points[max(best-1, 0)], points[best], points[min(best+1, count-1)]
	for range 20 {
		a, b := (mid.x-left.x)*(mid.y-right.y), (mid.x-right.x)*(mid.y-left.y)
		at := mid.x - ((mid.x-left.x)*a-(mid.x-right.x)*b)/(2*(a-b))
		if !(at > left.x && at < right.x) { // also when the best point is an end, or all are level
			at = (left.x + right.x) / 2
		}
		if math.Abs(at-mid.x) < tolerance {
			break
		}
		switch next := (point{at, f(at)}); {
		case next.y < mid.y && at < mid.x:
			mid, right = next, mid
		case next.y < mid.y:
			left, mid = mid, next
		case at < mid.x:
			left = next
		default:
			right = next
		}
	}
	return mid.x, mid.y
}
