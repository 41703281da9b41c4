package remote

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

// shortTemp is the user's own temporary folder.
const shortTemp = ""

// shareLike has nothing to do: the socket and the journal inherit their folder's access list.
func shareLike(fs.FileInfo, string) error { return nil }

// ownSession keeps the console's closing and keys from reaching a process.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
