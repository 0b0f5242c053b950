package socket

import (
	"context"
	"fmt"
	"net"
	"os/user"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// IsFile says that a socket is a file in its directory. A named pipe is not.
const IsFile = false

// Address is what other programs know the socket at path by.
func Address(path string) string { return pipeName(path) }

// Exists reports whether there is a pipe for path.
func Exists(path string) bool {
	name, err := windows.UTF16PtrFromString(pipeName(path))
	if err != nil {
		return false
	}
	search, err := windows.FindFirstFile(name, new(windows.Win32finddata))
	return err == nil && windows.FindClose(search) == nil
}

// Dial connects to the pipe for path. The server cannot act as the caller through it.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return winio.DialPipeContext(ctx, pipeName(path))
}

// Listen creates the pipe for path, which admits only this user, and only from this machine. It
// fails if someone has made that pipe already.
func Listen(path string) (net.Listener, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	const buffer = 64 << 10
	return winio.ListenPipe(pipeName(path), &winio.PipeConfig{
		SecurityDescriptor: pipeSecurity(me.Uid), InputBufferSize: buffer, OutputBufferSize: buffer,
	})
}

// CheckServer returns a [*OtherUserError] unless this user owns the pipe: anyone may create a pipe
// of any free name, but not in another's name.
func CheckServer(conn net.Conn, _ string) error {
	pipe, ok := conn.(interface{ Fd() uintptr })
	if !ok {
		return fmt.Errorf("a %T is not a pipe", conn)
	}
	security, err := windows.GetSecurityInfo(windows.Handle(pipe.Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := security.Owner()
	if err != nil {
		return err
	}
	me, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil || me.User.Sid.Equals(owner) {
		return err
	}
	return &OtherUserError{User: owner.String()}
}
