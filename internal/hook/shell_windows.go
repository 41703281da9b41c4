package hook

import (
	"context"
	"os/exec"
	"syscall"
)

// shell runs a command line, which cmd.exe must get as it was typed.
func shell(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd.exe")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`, HideWindow: true}
	return command
}
