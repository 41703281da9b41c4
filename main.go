// Command panelwatch locates and classifies impacts on composite panels.
package main

import (
	"os"

	"panelwatch/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
