// Package download knows the files that a session's tabs have begun to download, which action each
// came from, and whether it is the file that was meant.
package download

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// maxFiles is how many of a session's unsaved downloads are remembered, by the extension too.
	//
	//bsk:limit kept
	maxFiles = 50
	maxName  = 255
	maxURL   = 4096
)

// File is a download that has begun, and has not been fetched.
type File struct {
	ID   int
	Name string // empty where the browser has not chosen one yet
	URL  string
	// Tab is the one that it began in, and Page the address of the page that asked for it.
	Tab  client.TabID
	Page string
	// Sure says that it cannot have come from another action than the one that it is put down to.
	Sure bool
	// Failure is the line of a failed request, if the page made the file just after that.
	Failure string
	// Refused says that the agent has been told that it is not the file that was meant.
	Refused bool

	cause *Cause
}

// Label names the file in a message.
func (f File) Label() string {
	if f.Name == "" {
		return "a file"
	}
	return printable.Quote(f.Name)
}

// Command is the command line that fetches the file.
func (f File) Command() string { return fmt.Sprintf("`bsk download --id %d --out FILE`", f.ID) }

// Effect is the file's line in a receipt.
func (f File) Effect() client.Effect {
	effect := client.Effect{Kind: client.EffectDownload, Text: "download started: " + f.Label(), DownloadID: f.ID}
	if f.ID != 0 {
		effect.Text += " (save it with " + f.Command() + ")"
	}
	return effect
}

// Table holds one session's files, and the actions that may yet yield one. Its zero value is empty.
type Table struct {
	// mu may be taken under a tab's lock.
	mu     watch.Mutex
	files  []File
	causes []*Cause
}

// Add notes a download in a tab that shows page. Before any command can take the file, announce gets it, with the
// tab whose receipt is to tell of it, and whether its own tab was opened for nothing else.
func (t *Table) Add(begun protocol.BegunDownload, page string, announce func(f File, toldIn client.TabID, leavesBlankTab bool)) {
	f := File{
		ID:   begun.ID,
		Name: printable.Clip(begun.Name, maxName),
		URL:  printable.Clip(begun.URL, maxURL),
		Tab:  client.TabID(begun.TabID),
		Page: page,
	}
	toldIn, leavesBlankTab := f.Tab, false
	t.mu.Change(func() {
		if c, p := t.popup(f.Tab); p != nil {
			f.cause, f.Sure, f.Page = c, p.sure, c.Page
			toldIn, leavesBlankTab = c.Tab, !p.showsPage && c.Link == begun.URL
		} else {
			f.cause, f.Sure = t.attribute(f.Tab, begun.URL)
		}
		if c := f.cause; c != nil {
			if c.Prospect, c.offers, c.served = None, nil, true; !isFromServer(f.URL) {
				f.Failure = c.failure
			}
		}
	})
	announce(f, toldIn, leavesBlankTab)
	t.mu.Change(func() {
		if f.ID != 0 {
			t.files = append(t.files[max(len(t.files)+1-maxFiles, 0):], f)
		}
		if f.cause != nil {
			f.cause.announced++
		}
	})
}

// Unfetched lists the files, oldest first.
func (t *Table) Unfetched() []File {
	return watch.Read(&t.mu, func() []File { return slices.Clone(t.files) })
}

// Remove forgets a file.
func (t *Table) Remove(id int) {
	t.mu.Change(func() { t.files = slices.DeleteFunc(t.files, func(f File) bool { return f.ID == id }) })
}

// Refuse sets a file's Refused.
func (t *Table) Refuse(id int) {
	t.mu.Change(func() {
		if i := slices.IndexFunc(t.files, func(f File) bool { return f.ID == id }); i >= 0 {
			t.files[i].Refused = true
		}
	})
}

// Expect notes that a command waits for an action's file. It then calls done, with the prospect if none has come.
func (t *Table) Expect(c *Cause) (done func(Prospect)) {
	t.mu.Change(func() {
		if c.waiting = true; !c.served {
			c.Prospect = Owed
		}
	})
	return func(prospect Prospect) {
		t.mu.Change(func() { c.waiting, c.Prospect = false, min(c.Prospect, prospect) })
	}
}

// Await waits a while for the first file that is put down to an action, or to any if that is nil.
func (t *Table) Await(ctx context.Context, c *Cause, limit time.Duration) (f File, came bool) {
	came = t.mu.Within(ctx, limit, func() bool {
		i := slices.IndexFunc(t.files, func(f File) bool { return c == nil || f.cause == c })
		if i >= 0 {
			f = t.files[i]
		}
		return i >= 0
	})
	return f, came
}

// AwaitBegun waits a while for a number of an action's downloads to begin, and returns how many have.
func (t *Table) AwaitBegun(ctx context.Context, c *Cause, wanted int, limit time.Duration) (begun int) {
	t.mu.Within(ctx, limit, func() bool { begun = c.announced; return begun >= wanted })
	return begun
}

// Pending reports whether an action in a tab may yet yield a file. Given one, only actions after that file's count.
func (t *Table) Pending(tab client.TabID, after File) bool {
	return watch.Read(&t.mu, func() bool {
		return slices.ContainsFunc(t.causesIn(tab), func(c *Cause) bool {
			return c.isOpen() && (after.cause == nil || c.began.After(after.cause.began))
		})
	})
}

// Popups lists the tabs that an action has opened: those that show a page, and those that may yet turn out to be a file.
func (t *Table) Popups(c *Cause) (pages, blank []client.TabID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range c.popups {
		if p.showsPage {
			pages = append(pages, p.id)
		} else {
			blank = append(blank, p.id)
		}
	}
	return pages, blank
}
