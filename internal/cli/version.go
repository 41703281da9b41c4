package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// version names this build: its release, or else what Go recorded of the checkout.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		name = cmp.Or(name, info.Main.Version)
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(name, "unreleased"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
