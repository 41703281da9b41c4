package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"panelwatch/internal/expect"
)

func TestWriteReplacesAFileAndLeavesNothingElse(t *testing.T) {
	folder := t.TempDir()
	path, taken := filepath.Join(folder, "file"), filepath.Join(folder, "folder")
	expect.NoError(t, Write(path, []byte("the old text")), Write(path, []byte("new")), os.Mkdir(taken, 0o700))
	expect.Error(t, Write(taken, nil), "cannot write "+taken)
	expect.Error(t, Write(filepath.Join(folder, "missing", "file"), nil), "cannot write")
	if text, entries := expect.Must(os.ReadFile(path)), expect.Must(os.ReadDir(folder)); string(text) != "new" || len(entries) != 2 {
		t.Errorf("the file holds %q, and the folder %v", text, entries)
	}
}
