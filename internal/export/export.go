// Package export writes a journal's impacts, with what people did about them,
// as CSV or JSON Lines.
package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/journal"
	"panelwatch/internal/plain"
)

// JSONLines writes each impact as analyze does, with "ack" and "outcome" added.
func JSONLines(ctx context.Context, out io.Writer, from *journal.Reader) error {
	w := bufio.NewWriterSize(out, 1<<16)
	for line, err := range from.Lines() {
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			_, err = w.WriteString(line + "\n")
		}
		if err != nil {
			_ = w.Flush() // what came before the damage is still worth having
			return err
		}
	}
	return w.Flush()
}

// CSV writes a row an impact. What is not known is empty.
func CSV(ctx context.Context, out io.Writer, from *journal.Reader) error {
	w := csv.NewWriter(out)
	defer w.Flush()
	if err := w.Write(strings.Split(heading, ",")); err != nil {
		return err
	}
	for entry, err := range from.Impacts() {
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			err = w.Write(row(entry))
		}
		if err != nil {
			return err
		}
	}
	w.Flush()
	return w.Error()
}

const heading = "id,at,time_s,class,reason," +
	"x_mm,y_mm,major90_mm,minor90_mm," +
	"energy_j,energy_low_j,energy_high_j,energy_at_least,contact_ms,peak_force_n," +
	"flags,sensors_left_out,ack_by,ack_at,ack_note,inspected_by,inspected_at,outcome,file,model"

func row(e journal.Entry) []string {
	cells := []string{strconv.FormatInt(e.ID, 10), moment(e.At), strconv.FormatFloat(e.TimeS, 'f', 6, 64), plain.Cell(string(e.Class)), plain.Cell(e.Reason)}
	if at := e.Position; at != nil {
		majorMM, minorMM, _ := at.Ellipse90()
		cells = append(cells, number(&at.XMM), number(&at.YMM), number(&majorMM), number(&minorMM))
	} else {
		cells = append(cells, make([]string, 4)...)
	}
	if blow := e.Energy; blow != nil {
		cells = append(cells, number(&blow.NormalJ), number(&blow.LowJ), number(&blow.HighJ),
			strconv.FormatBool(blow.AtLeast), number(blow.ContactMS), number(blow.PeakForceN))
	} else {
		cells = append(cells, make([]string, 6)...)
	}
	cells = append(cells, remarks(e.Impact)...)
	cells = append(cells, signature(e.Ack)...)
	cells = append(cells, signature(e.Outcome)...)
	return append(cells, plain.Cell(e.File), plain.Cell(e.Model))
}

func remarks(hit *impact.Impact) []string {
	var flags, leftOut []string
	for _, flag := range hit.Flags {
		flags = append(flags, string(flag))
	}
	for _, sensor := range hit.Sensors {
		if sensor.LeftOut != "" {
			leftOut = append(leftOut, sensor.Name)
		}
	}
	return []string{plain.Cell(strings.Join(flags, " | ")), plain.Cell(strings.Join(leftOut, " | "))}
}

func signature(s *alarm.Signature) []string {
	if s == nil {
		return make([]string, 3)
	}
	return []string{plain.Cell(s.Who), moment(s.At), plain.Cell(s.Note)}
}

func number(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'g', 6, 64)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
