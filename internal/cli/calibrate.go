package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"panelwatch/engine"
	"panelwatch/engine/guide"
	"panelwatch/engine/panel"
	"panelwatch/internal/calibrate"
	"panelwatch/internal/plain"
	"panelwatch/sources"
	"panelwatch/sources/replay"
	"panelwatch/tui"
)

// calibrateFlags say what to calibrate, and where to strike it.
type calibrateFlags struct {
	panelPath, modelPath, grid string
	area                       []float64
	drops                      []string
}

func calibrateCommand() *cobra.Command {
	var f calibrateFlags
	cmd := &cobra.Command{
		Use:   "calibrate SOURCE --panel P -o MODEL",
		Short: "Make a model by tapping where the map shows",
		Long: `Make a model by tapping where the map shows.

Nine taps give a usable panel, and each further one a better. Known drops teach
it energy. Every tap is saved at once, in a folder beside the model, so stop when
you like and run the same command to go on. Without a terminal, each instruction
is printed as a line.`,
		Example: `  panelwatch calibrate 'serial:///dev/ttyACM0?format=pcm&channels=6&rate=200000' --panel panel.toml -o panel.model
  panelwatch calibrate taps.wav --panel panel.toml -o panel.model --grid 3x3 --drop 100g@50mm`,
		Args: cobra.ExactArgs(1),
	}
	options := consoleFlags(cmd)
	flags := cmd.Flags()
	_ = flags.MarkHidden("who") // nothing is signed here
	flags.StringVarP(&f.panelPath, "panel", "p", "", "the panel.toml `file`")
	flags.StringVarP(&f.modelPath, "output", "o", "", "the model `file` to write")
	flags.StringVar(&f.grid, "grid", "", "places along x and y, such as `3x3` (default 5x5, or 7x5 on an oblong plate)")
	flags.Float64SliceVar(&f.area, "area", nil, "the grid's corners in mm, as `x,y,x,y` (default the middle of the sensors)")
	flags.Lookup("area").DefValue = "" // or help says "(default [])"
	flags.StringArrayVar(&f.drops, "drop", nil, "add nine drops of `MASS@HEIGHT[:CLASS]`, such as 100g@50mm; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := f.config()
		if err != nil {
			return err
		}
		source, err := openSource(args[0], sources.Options{Panel: config.Panel})
		if err != nil {
			return err
		}
		if tui.CheckTerminal() != nil {
			return calibrateByLines(cmd, config, source)
		}
		if !sources.IsLive(args[0]) {
			source = replay.New(source, 1)
		}
		return calibrateOnScreen(cmd, config, source, *options)
	}
	return cmd
}

func (f *calibrateFlags) config() (config calibrate.Config, err error) {
	if f.panelPath == "" || f.modelPath == "" {
		return config, usagef("calibrate needs both --panel and -o")
	}
	var grid guide.Grid
	if f.grid != "" {
		sides := strings.NewReplacer("x", " ", "X", " ", "×", " ").Replace(f.grid)
		if _, err := fmt.Sscanln(sides, &grid.Columns, &grid.Rows); err != nil {
			return config, usagef("--grid is %q; give places along x and y, such as 5x5", f.grid)
		}
	}
	if len(f.area) == 4 {
		grid.From, grid.To = panel.Point{XMM: f.area[0], YMM: f.area[1]}, panel.Point{XMM: f.area[2], YMM: f.area[3]}
	} else if f.area != nil {
		return config, usagef("--area needs four numbers: x and y of one corner, then of the opposite")
	}
	for _, text := range f.drops {
		mass, rest, _ := strings.Cut(text, "@")
		height, class, _ := strings.Cut(rest, ":")
		drop, err := guide.ParseDrop(mass, height, class)
		if err != nil {
			return config, usagef("--drop is MASS@HEIGHT, and %w", err)
		}
		config.Drops = append(config.Drops, drop)
	}
	config.ModelPath = f.modelPath
	if config.Panel, err = loadPanel(f.panelPath); err != nil {
		return config, err
	}
	if config.Places, err = grid.Places(config.Panel); err != nil {
		return config, usageError{err}
	}
	return config, nil
}

func calibrateOnScreen(cmd *cobra.Command, config calibrate.Config, source sources.Source, options tui.Options) error {
	c, err := calibrate.New(cmd.Context(), config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	ran := make(chan error, 1)
	go func() {
		err := c.Run(ctx, source)
		if ran <- err; err != nil {
			stop()
		}
	}()
	err = tui.Calibrate(ctx, c, options)
	stop()
	if err = finishCalibration(cmd, c, config, cmp.Or(err, <-ran)); errors.Is(err, calibrate.ErrUnfinished) {
		warner(cmd)(err.Error()) // stopping for now is no failure
		return nil
	}
	return err
}

// calibrateByLines prints each instruction, and ends with the plan or the source.
func calibrateByLines(cmd *cobra.Command, config calibrate.Config, source sources.Source) error {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	config.OnLink = linkNotes(warner(cmd))
	config.OnNote = func(note guide.Note, next *guide.Step) {
		fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(note.String()))
		if next == nil {
			stop()
		} else {
			fmt.Fprintln(cmd.ErrOrStderr(), "next:", next)
		}
	}
	c, err := calibrate.New(cmd.Context(), config)
	if err != nil {
		return err
	}
	return finishCalibration(cmd, c, config, c.Run(ctx, source))
}

// finishCalibration says what was made, even if the source has failed.
func finishCalibration(cmd *cobra.Command, c *calibrate.Calibration, config calibrate.Config, runErr error) error {
	if c.Progress().Fitting {
		fmt.Fprintln(cmd.ErrOrStderr(), "training...")
	}
	m, err := c.Finish()
	if err == nil {
		printCalibration(cmd.OutOrStdout(), config.ModelPath, engine.CalibrationOf(m))
	}
	if runErr != nil && !errors.Is(runErr, context.Canceled) {
		return runErr
	}
	return err
}

func printCalibration(w io.Writer, modelPath string, made engine.Calibration) {
	fmt.Fprintf(w, "Wrote %s from %d places, listed in %s.\n", plain.Line(modelPath), len(made.Places), plain.Line(calibrate.ManifestPath(modelPath)))
	if made.ExpectedErrorMM > 0 {
		fmt.Fprintf(w, "Expect a mean error of %.1f mm.\n", made.ExpectedErrorMM)
	}
	switch {
	case made.Energy:
	case made.Joules:
		fmt.Fprintln(w, "Each hit will alert as 'inspect' until you set [limits] in the panel file and run this command again.")
	default:
		fmt.Fprintln(w, "Hits cannot be classed yet, so each will alert as 'inspect': that needs known drops (--drop) and limits in panel.toml.")
	}
}
