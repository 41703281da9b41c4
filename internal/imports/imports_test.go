package imports

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"panelwatch/internal/expect"
)

// A name that ends in a slash stands for a folder's package and all below it.
var (
	// beneath is the types and arithmetic that every layer may share.
	beneath = []string{"engine/wave", "engine/panel", "engine/impact", "engine/gauss", "engine/dsp", "engine/contact"}
	// leaves are the parts of internal that wire nothing together.
	leaves = []string{"internal/plain", "internal/atomicfile", "internal/expect"}
	// shown is what a snapshot or a calibration's progress is made of.
	shown = []string{"engine", "engine/alarm", "engine/health", "engine/guide", "engine/wave", "engine/panel", "engine/impact"}

	transports = []string{"net/", "os/exec", "database/sql", "go.bug.st/", "github.com/pion/", "github.com/eclipse/", "modernc.org/"}
	terminals  = []string{"github.com/charmbracelet/", "github.com/NimbleMarkets/", "golang.org/x/term", "github.com/spf13/"}
	numerics   = []string{"gonum.org/", "github.com/viterin/"}
)

// rules says which of our packages some packages may import, and which others they may not.
var rules = []struct{ packages, only, never []string }{
	{leaves, nil, slices.Concat(transports, terminals)},
	{beneath, slices.Concat(beneath, leaves), nil},
	{[]string{"internal/words"}, beneath, nil},
	{[]string{"sources/"}, slices.Concat([]string{"sources/"}, beneath, leaves), terminals},
	{[]string{"engine/"}, slices.Concat([]string{"engine/"}, leaves), slices.Concat(transports, terminals)},
	{[]string{"tui/"}, slices.Concat([]string{"tui/", "internal/words"}, shown, leaves), slices.Concat(transports, numerics)},
}

func isAmong(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool {
		return name == p || strings.HasSuffix(p, "/") && strings.HasPrefix(name+"/", p)
	})
}

func TestNoImportRunsAgainstTheFlowOfData(t *testing.T) {
	root, judged := os.DirFS("../.."), make([]int, len(rules))
	expect.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		forTests := strings.HasSuffix(name, "_test.go") || strings.HasSuffix(path.Dir(name), "test")
		if err != nil || !strings.HasSuffix(name, ".go") || forTests {
			return err
		}
		file := expect.Must(parser.ParseFile(token.NewFileSet(), name, expect.Must(fs.ReadFile(root, name)), parser.ImportsOnly))
		for i, rule := range rules {
			if !isAmong(path.Dir(name), rule.packages) {
				continue
			}
			judged[i]++
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "panelwatch/")
				if ours && !isAmong(imported, rule.only) || isAmong(imported, rule.never) {
					t.Errorf("%s may not import %s; see docs/architecture.md", name, imported)
				}
			}
		}
		return nil
	}))
	if i := slices.Index(judged, 0); i >= 0 {
		t.Errorf("there is no code in %v", rules[i].packages)
	}
}
