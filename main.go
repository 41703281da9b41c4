// Command panelwatch locates and classifies impacts on composite panels.
package main

import (
	"os"

	"panelwatch/internal/cli"
	"panelwatch/internal/termquiet"
)

func main() {
	termquiet.Restore()
	os.Exit(cli.Main())
}
