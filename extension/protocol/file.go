package protocol

// Functions of the page script that give files to a page. The files are built in the page from
// bytes, because the browser must never be handed a path.
var (
	// CheckUpload describes the target of an upload, and forgets any files staged before.
	CheckUpload = function[Locator, UploadTarget]("checkUpload")
	StageFile   = function[FilePiece, Empty]("stageFile")
	// GiveFiles puts the staged files into a file input: the one passed along, else the one named.
	GiveFiles = input[Locator, Empty]("giveFiles")
	// DropFiles drops the staged files on an element, and says whether the page took them.
	DropFiles = input[Locator, bool]("dropFiles")
	// ReadUpload says what has become of the files that the page was last given.
	ReadUpload = function[Empty, UploadState]("readUpload")
)

// UploadTarget is an element that is to get files.
type UploadTarget struct {
	Element     Element `json:"element"`
	IsFileInput bool    `json:"isFileInput,omitempty"`
}

// UploadState is what a document shows of the files that it was given.
type UploadState struct {
	// Held says that a file input has them, and Invalid is the page's objection to that input.
	Held    bool   `json:"held,omitempty"`
	Invalid string `json:"invalid,omitempty"`
	// Previews counts the pictures and players that have come since, and show something from the page's memory.
	Previews int `json:"previews,omitempty"`
}

// FilePiece is the next bytes of a file.
type FilePiece struct {
	Index  int    `json:"index"`
	Name   string `json:"name"`
	MIME   string `json:"mime"`
	Base64 string `json:"base64"`
}
