package plain

import "testing"

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"dent, 3-4 mm": "dent, 3-4 mm",
		"=1+1":         "'=1+1",
		"\t-2":         "' -2",
		`"@A1`:         `'"@A1`,
		"seen; +1;ok":  "seen;' +1;ok",
		"":             "",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}
