// Package peer asks the kernel which process is at the other end of a local connection.
package peer

// Process is the process that connected.
type Process struct {
	UID      int // negative if there is none to tell
	PID      int // zero if it cannot be seen from here
	SameUser bool
	// SameNamespace is false for a process in another PID namespace, or if that is not known.
	SameNamespace bool
	// Unconfined is true for a process on Linux that lacks the mark no_new_privs. Landlock, seccomp
	// and bubblewrap all set it, and it cannot be shed.
	Unconfined bool
	// Program is the name that the process gives itself. It is for display only.
	Program string
	// Container is the id of the container that the process runs in, if its cgroup names one.
	Container string
}

// Unknown stands for the other end of a connection that the kernel knows nothing about.
var Unknown = Process{UID: -1}
