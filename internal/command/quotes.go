package command

import "strings"

// strictJSON rewrites JSON whose strings are in single quotes. That is the only form that every shell passes on
// unharmed, since cmd has no single quotes of its own and Windows PowerShell drops inner double ones.
// Real JSON comes back as it is.
func strictJSON(text string) string {
	var out strings.Builder
	var open byte // the quote that began the current string
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\' && open != 0 && i+1 < len(text):
			if i++; open == '"' || text[i] != '\'' {
				out.WriteByte('\\')
			}
			out.WriteByte(text[i])
		case open == 0 && (char == '"' || char == '\''):
			open = char
			out.WriteByte('"')
		case open != 0 && char == open:
			open = 0
			out.WriteByte('"')
		case char == '"':
			out.WriteString(`\"`)
		default:
			out.WriteByte(char)
		}
	}
	return out.String()
}
