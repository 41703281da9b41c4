package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/internal/plain"
)

// modelFlags choose between a trained model and a bare panel.
type modelFlags struct {
	modelPath, panelPath string
}

func (f *modelFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.modelPath, "model", "m", "", "the model `file` from train or calibrate, which contains its panel")
	cmd.Flags().StringVarP(&f.panelPath, "panel", "p", "", "a panel.toml `file`, to run uncalibrated with no model")
}

func (f *modelFlags) load() (*model.Model, error) {
	switch {
	case f.modelPath != "" && f.panelPath != "":
		return nil, usagef("a model contains its panel, so give --model or --panel, not both")
	case f.modelPath != "":
		return model.Load(f.modelPath)
	case f.panelPath == "":
		return nil, usagef("give --model MODEL, or --panel panel.toml to run uncalibrated")
	}
	p, err := loadPanel(f.panelPath)
	if err != nil {
		return nil, err
	}
	return model.Uncalibrated(p), nil
}

// loadPanel reads the file given as --panel.
func loadPanel(path string) (*panel.Panel, error) {
	p, err := panel.Load(path)
	if err != nil {
		if _, notModel := model.Load(path); notModel == nil {
			return nil, usagef("%s is a model, but --panel takes a panel.toml; a model goes with --model", path)
		}
	}
	return p, err
}

// warner returns a function that prints one line on standard error.
func warner(cmd *cobra.Command) func(string) {
	return func(text string) { fmt.Fprintf(cmd.ErrOrStderr(), "panelwatch: %s\n", plain.Line(text)) }
}
