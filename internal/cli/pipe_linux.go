package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a piece of an export into a pipe at once, where the usual 64 KiB would stop the writer eight times.
func widenPipe(file *os.File) {
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, 1<<20) // it may be no pipe
}
