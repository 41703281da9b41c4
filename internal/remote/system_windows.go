package remote

import (
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// shortTemp is the user's own temporary folder.
const shortTemp = ""

// listen makes a socket that, like the journal, inherits its folder's access
// list. The caller holds the journal's lock, so any socket that it replaces is stale.
func listen(journalPath string) (net.Listener, error) {
	_ = os.Remove(socketPath(journalPath))
	return net.Listen("unix", socketPath(journalPath))
}

// ownSession keeps the console's closing and keys from reaching a process.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
