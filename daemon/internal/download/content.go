package download

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"bsk/extension/protocol"
)

// HeadSize is how much of a file [File.Mismatch] looks at.
const HeadSize = 64 << 10

var (
	markup   = regexp.MustCompile(`^\x{feff}?\s*<[!a-zA-Z]`)
	document = regexp.MustCompile(`(?is)^\x{feff}?\s*(<\?xml.*?>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)[\s>]`)
	password = regexp.MustCompile(`(?i)<input[^>]+type=["']?password`)

	// Word and Excel open HTML, and sites export it under their extensions.
	mayBeHTML = strings.Fields(".html .htm .xhtml .shtml .mhtml .mht .xls .doc")
	// neverHTML are formats of data. A text or a program's source may begin as a page does.
	neverHTML = strings.Fields(`.csv .tsv .json .pdf .zip .gz .tgz .tar .7z .xlsx .docx .pptx .ods .odt .epub .ics .vcf .ofx .qif
		.png .jpg .jpeg .gif .webp .mp3 .mp4 .exe .dmg .bin`)
)

func isFromServer(address string) bool { return strings.HasPrefix(address, "http") }

func isHTMLType(mime string) bool {
	return strings.HasPrefix(mime, "text/html") || strings.HasPrefix(mime, "application/xhtml")
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Mismatch says why a finished file is a page that came in place of the file that was meant, or
// returns "". head is its start, and linkType the type that its link promised, if any.
func (f File) Mismatch(done protocol.Download, head []byte, linkType string) string {
	named, addressed := extension(f.Name), ""
	if address, err := url.Parse(f.URL); err == nil {
		addressed = extension(address.Path)
	}
	namedOtherwise := named != "" && !slices.Contains(mayBeHTML, named)
	typedOtherwise := linkType != "" && !isHTMLType(linkType)
	isHTML := isHTMLType(cmp.Or(done.ServedAs, done.MIME))
	// A link's download attribute saves whatever the server answers with.
	shownAsPage := isHTML && isFromServer(f.URL) && !done.Attachment
	switch {
	case shownAsPage && done.RedirectedTo != "":
		return "is a web page that the server redirected to"
	case shownAsPage && password.Match(head):
		return "is a sign-in page"
	case shownAsPage && (namedOtherwise || typedOtherwise || slices.Contains(neverHTML, addressed)),
		isHTML && namedOtherwise && (markup.Match(head) || !isFromServer(f.URL)),
		document.Match(head) && slices.Contains(neverHTML, named):
		return "is a web page, though its link or its name promised another kind of file"
	case f.Failure != "":
		return "was made by the page just after " + f.Failure
	default:
		return ""
	}
}
