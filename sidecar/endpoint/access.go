package endpoint

import (
	"errors"
	"os"
)

// rights are a file's permission bits for one user.
type rights uint16

const (
	mayEnter rights = 1 << iota
	mayWrite
	mayRead
)

// aclKind names the attribute that holds an access control list.
type aclKind string

const (
	ownACL       aclKind = "system.posix_acl_access"
	inheritedACL aclKind = "system.posix_acl_default"
)

// Admit lets one more user reach the socket, and nobody else. Call it after Listen.
func (e *Endpoint) Admit(uid int) error {
	if err := setRights(e.run, socketName, ownACL, uid, mayRead|mayWrite); err != nil {
		return err
	}
	return errors.Join(setRights(e.run, ".", ownACL, uid, mayRead|mayEnter), setRights(e.home, ".", ownACL, uid, mayRead|mayEnter))
}

// AdmitToMailbox lets one more user place calls in dir, and lets each side read the other's files.
func AdmitToMailbox(dir string, uid int) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := setRights(root, ".", ownACL, uid, mayRead|mayWrite|mayEnter); err != nil {
		return err
	}
	return errors.Join(setRights(root, ".", inheritedACL, uid, mayRead), setRights(root, ".", inheritedACL, os.Geteuid(), mayRead))
}

// Revoke takes back what Admit or AdmitToMailbox gave.
func Revoke(dir string, uid int) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(runDir); err == nil {
		return errors.Join(setRights(root, runDir, ownACL, uid, 0), setRights(root, ".", ownACL, uid, 0))
	}
	return errors.Join(setRights(root, ".", inheritedACL, uid, 0), setRights(root, ".", ownACL, uid, 0))
}
