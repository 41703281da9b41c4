package classify

import (
	"fmt"
	"slices"
	"strings"

	"panelwatch/engine/nn"
)

// The kinds of network.
const (
	Transformer = "transformer"
	CNN         = "cnn"
)

// Kinds lists the networks that Train accepts, the default first.
var Kinds = []string{Transformer, CNN}

// CheckKind refuses a name that is not one of Kinds.
func CheckKind(kind string) error {
	if !slices.Contains(Kinds, kind) {
		return fmt.Errorf("there is no classifier %q; use %s", kind, strings.Join(Kinds, " or "))
	}
	return nil
}

// network is one of the paper's architectures.
type network struct {
	design     func(sensors int) nn.Design
	normalises bool // across the sensors; see encode
}

var networks = map[string]network{Transformer: {transformer, true}, CNN: {cnn, false}}

// width pads the number of sensors to a multiple of four.
func width(sensors int) int { return (sensors + 3) &^ 3 }

// transformer is one encoder layer, in which a token is a bin and its features are the sensors.
func transformer(sensors int) nn.Design {
	features := width(sensors)
	return nn.Design{
		In: nn.Shape{Channels: features, Rows: 1, Cols: bins},
		Layers: []nn.Layer{
			nn.Residual(nn.SelfAttention(4)), nn.LayerNorm(),
			nn.Residual(
				nn.Pointwise(features), nn.LeakyReLU(), nn.Dropout(0.05),
				nn.Pointwise(features), nn.LeakyReLU(), nn.Dropout(0.05),
			), nn.LayerNorm(),
			nn.Dense(30), nn.LeakyReLU(), nn.Dropout(0.05),
			nn.Dense(3),
		},
	}
}

// cnn pools before each activation, which gives the same values for a quarter of the work.
func cnn(sensors int) nn.Design {
	return nn.Design{
		In: nn.Shape{Channels: 1, Rows: max(width(sensors), 8), Cols: bins},
		Layers: []nn.Layer{
			nn.Conv(16, 3, 3), nn.MaxPool(2, 2), nn.LeakyReLU(),
			nn.Conv(32, 3, 3), nn.MaxPool(2, 2), nn.LeakyReLU(),
			nn.Dense(32), nn.LeakyReLU(), nn.Dropout(0.1),
			nn.Dense(3),
		},
	}
}
