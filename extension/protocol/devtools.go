package protocol

import "encoding/json"

// Operations inside a tab. Each attaches the debugger if need be.
var (
	TabAttach = op[TabRef, Attached]("tab.attach")
	// CDP sends DevTools commands in order, without waiting between them.
	CDP = tabOp[Commands, []json.RawMessage]("cdp")
	// Page runs functions of the page script, one after another.
	Page = tabOp[PageCalls, []PageResult]("page")
	// Evaluate runs a script in the page's own world, and returns the result of Runtime.evaluate.
	Evaluate = tabOp[Script, json.RawMessage]("evaluate")
	// OpenLink loads a link in a blank tab, as the browser would have in a new one.
	OpenLink = tabOp[LinkToOpen, Empty]("link.open")
	// PageFrame returns the id of the frame inside an iframe element.
	PageFrame = op[FrameOwner, string]("page.frame")
	// PageStill returns the watches of the frames whose last capture still holds.
	PageStill = op[TabRef, []int]("page.still")
	// DownloadAwait waits for a download of the session's to end, and DownloadRemove deletes its file.
	DownloadAwait  = op[DownloadRef, Download]("download.await")
	DownloadRemove = op[DownloadRef, Empty]("download.remove")
)

// Events from inside a claimed tab.
var (
	CDPEvent    = event[TabEvent]("cdp")
	TabDetached = event[Detached]("tab.detached")
	TabFlooded  = event[Flood]("tab.flooded")
	// DownloadBegan, like PopupFailed, also comes from a tab that an action has opened.
	DownloadBegan = event[BegunDownload]("download.begun")
	PopupFailed   = event[TabRef]("popup.failed")
	// WorkerRequested comes when such a request is sent, and again when it has a status or an error.
	WorkerRequested = event[WorkerRequest]("worker.requested")
)

// WorkerRequest is a write by a service worker or a shared worker of a tab's site, just after the session's input.
type WorkerRequest struct {
	TabID  int    `json:"tabId"`
	ID     string `json:"id"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Flood says which of a tab's events are switched off, because its page sends too many.
type Flood struct {
	TabID   int  `json:"tabId"`
	Console bool `json:"console"`
	Network bool `json:"network"`
}

// Attached is the state of a tab at the moment of attaching.
type Attached struct {
	FrameID string `json:"frameId"`
	URL     string `json:"url"`
	// Dialog holds the opening event of a dialog that is still open.
	Dialog json.RawMessage `json:"dialog,omitempty"`
}

// Detached says that the debugger left a tab.
type Detached struct {
	TabID  int    `json:"tabId"`
	Reason string `json:"reason"`
}

// DocumentRef names one document by its frame and the token that the page script gave it. If the
// frame shows another by now, a request that carries it is refused with the reason "document_gone".
type DocumentRef struct {
	FrameID string `json:"frameId,omitempty"` // default: the main frame
	Token   string `json:"token"`
}

// Script is an agent's script, for one document.
type Script struct {
	TabID         int         `json:"tabId"`
	Operation     string      `json:"operation"`
	Document      DocumentRef `json:"document"`
	Expression    string      `json:"expression"`
	AwaitPromise  bool        `json:"awaitPromise,omitempty"`
	ReturnByValue bool        `json:"returnByValue,omitempty"`
}

// LinkToOpen is a link as the daemon was told of it. The extension restores what it masked there.
type LinkToOpen struct {
	TabID     int    `json:"tabId"`
	Operation string `json:"operation"`
	Link      Link   `json:"link"`
}

// Commands are DevTools commands for one tab.
type Commands struct {
	TabID    int       `json:"tabId"`
	Commands []Command `json:"commands"`
	// Cover holds texts that a screenshot or a PDF must not show.
	Cover []string `json:"cover,omitempty"`
	// Operation names the action whose input this is.
	Operation string `json:"operation,omitempty"`
	// Document is the one that the input is for.
	Document *DocumentRef `json:"document,omitempty"`
}

// Command is one DevTools command.
type Command struct {
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

// TabEvent is a DevTools event, cut down to the fields that the extension lets out.
type TabEvent struct {
	TabID  int             `json:"tabId"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// PageCalls are calls of the page script in one tab.
type PageCalls struct {
	TabID int        `json:"tabId"`
	Calls []PageCall `json:"calls"`
	// Operation names the action whose input this is.
	Operation string `json:"operation,omitempty"`
	// Document is the only one in which the calls may run.
	Document *DocumentRef `json:"document,omitempty"`
}

// PageCall is one call of the page script.
type PageCall struct {
	FrameID  string `json:"frameId,omitempty"` // default: the main frame
	Function string `json:"function"`
	Args     any    `json:"args"`
	// BackendNodeID names an element that the function gets as its second argument.
	BackendNodeID int `json:"backendNodeId,omitempty"`
}

// PageResult is a function's value or its obstacle, and which document answered.
type PageResult struct {
	// Document is random, and differs for every document.
	Document string `json:"document"`
	// Source is the http(s) address by which the document is judged: its own, or else that of the
	// site it came from. It is empty for a document from no site, such as a new tab's.
	Source string `json:"source,omitempty"`
	// Route numbers the addresses that the document has had, from 1.
	Route int `json:"route,omitempty"`
	// Nodes is how many nodes the document has numbered so far, from 1.
	Nodes    int             `json:"nodes"`
	Value    json.RawMessage `json:"value,omitempty"`
	Obstacle *Obstacle       `json:"obstacle,omitempty"`
	// Cuts are the texts in the answer that the page script has shortened.
	Cuts []Cut `json:"cuts,omitempty"`
	// Late are secrets, in base64, that events have carried in an address, before a page showed what they are.
	Late []string `json:"late,omitempty"`
}

// Cut is a text of which the answer has Kept and an ellipsis. Rest is how it went on, by which a
// secret that begins in Kept can be recognised.
type Cut struct {
	Kept string `json:"kept"`
	Rest string `json:"rest"`
}

// Obstacle is why a function did nothing.
type Obstacle struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Items are the elements that the message is about: a cover, or candidates.
	Items []Item `json:"items,omitempty"`
}

// FrameOwner is an iframe element.
type FrameOwner struct {
	TabID   int    `json:"tabId"`
	FrameID string `json:"frameId,omitempty"`
	Locator
}

// BegunDownload is a download that a session's tab has begun.
type BegunDownload struct {
	// ID numbers the session's downloads from 1. A remote session's have none, since they cannot be fetched.
	ID    int    `json:"id,omitempty"`
	TabID int    `json:"tabId"`
	Name  string `json:"name,omitempty"`
	// URL is the address that was asked for, before any redirect.
	URL string `json:"url"`
}

// DownloadRef names one of a session's downloads, and the tab of the command that wants it.
type DownloadRef struct {
	TabID int `json:"tabId"`
	ID    int `json:"id"`
}

// Download is a download that has ended, on the browser's machine.
type Download struct {
	Path   string `json:"path"`
	MIME   string `json:"mime"`
	Danger string `json:"danger,omitempty"`
	// Error is why it broke off.
	Error        string `json:"error,omitempty"`
	RedirectedTo string `json:"redirectedTo,omitempty"`
	// Attachment says that the server sent it as a file to save.
	Attachment bool `json:"attachment,omitempty"`
	// ServedAs is the server's word for the type of an attachment or a page, where MIME may be guessed from the name.
	ServedAs string `json:"servedAs,omitempty"`
}
