package panel

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"panelwatch/internal/plain"
)

// maxFileBytes is far above a commented file of MaxSensors sensors.
const maxFileBytes = 256 << 10

// Load reads and checks a panel.toml. A panel with no name takes its file's.
func Load(path string) (*Panel, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; check the path, or write a panel file with 'panelwatch init'", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	p, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.Name == "" {
		p.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	return p, nil
}

// Read parses and checks the text of a panel.toml.
func Read(r io.Reader) (*Panel, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("over %d kB, so not a panel file; 'panelwatch init' writes one", maxFileBytes>>10)
	}
	// Neither a pasted no-break space nor a line end can be seen in an editor.
	text = []byte(strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(string(text)))
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(err, string(text))
	}
	if version, _ := document["version"].(int64); version > Version {
		return nil, fmt.Errorf("version %d is from a later panelwatch, and this one reads up to %d; upgrade it", version, Version)
	}
	p := new(Panel)
	if err := decodeTable(document, p); err != nil {
		return nil, err
	}
	return p, p.Validate()
}

func syntaxError(err error, text string) error {
	const remedy = `write key = value, with text in "straight quotes" and numbers like 12.5, without units`
	cause := plain.Line(strings.TrimPrefix(err.Error(), "toml: "))
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s; %s", cause, remedy)
	}
	row, _ := located.Position()
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(max(row, 1), len(lines))-1])
	if strings.Contains(cause, "already") {
		return fmt.Errorf("line %d, %.60q: %s; give each key once, and start each sensor with [[sensors]]", row, line, cause)
	}
	return fmt.Errorf("line %d, %.60q: %s; %s", row, line, cause, remedy)
}
