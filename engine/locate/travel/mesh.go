package travel

import (
	"cmp"
	"math"
	"slices"

	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// mesh is the expected arrivals at the nodes of a coarse grid, from which searches start.
type mesh struct {
	columns  int
	nodes    []panel.Point
	expected [][]float64
}

func newMesh(m *Map) *mesh {
	const nodes = 400
	grid, size := &mesh{}, m.Data.Size
	grid.nodes, grid.columns = field.Mesh(size, math.Sqrt(size.XMM*size.YMM/nodes))
	for _, at := range grid.nodes {
		grid.expected = append(grid.expected, m.expected(at))
	}
	return grid
}

// dip is a node that costs no more than its neighbours.
type dip struct {
	at   panel.Point
	cost float64
}

// dips returns the deepest few dips of a cost, the deepest first.
func (g *mesh) dips(cost func(at panel.Point, expected []float64) float64, count int) []dip {
	costs := make([]float64, len(g.nodes))
	for i, expected := range g.expected {
		costs[i] = cost(g.nodes[i], expected)
	}
	var dips []dip
	for i, here := range costs {
		row, column, lowest := i/g.columns, i%g.columns, true
		for r := max(row-1, 0); r <= min(row+1, len(costs)/g.columns-1); r++ {
			for c := max(column-1, 0); c <= min(column+1, g.columns-1); c++ {
				lowest = lowest && here <= costs[r*g.columns+c]
			}
		}
		if lowest {
			dips = append(dips, dip{g.nodes[i], here})
		}
	}
	slices.SortStableFunc(dips, func(a, b dip) int { return cmp.Compare(a.cost, b.cost) })
	return dips[:min(count, len(dips))]
}

// deepest returns the node that best explains all of one picker's arrivals.
func (g *mesh) deepest(e *evidence) dip {
	least := dip{cost: math.Inf(1)}
	for node, expected := range g.expected {
		if cost := e.regress(expected, -1).cost; cost < least.cost {
			least = dip{g.nodes[node], cost}
		}
	}
	return least
}
