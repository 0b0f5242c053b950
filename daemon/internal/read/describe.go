package read

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// byPosition matches the context of a control that only its place tells from its namesakes.
var byPosition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^| )#\d+$`) })

// Describe says what a target turned out to be on a page, so that [Reader.FindRecorded] can find it on another day.
// The page is nil if it could not be read.
func (r *Reader) Describe(target Target, element protocol.Element, page *outline.Page) client.TraceTarget {
	described := client.TraceTarget{
		Role: element.Role, Name: element.Name, Ctx: element.Context, Origin: element.Origin, Href: r.tab.Mask(element.Destination),
	}
	if own, found := ControlOn(page, element.Node); found {
		if described.Role, described.Name = own.Role, own.Name; own.Name == "" {
			described.Placeholder = cmp.Or(own.Placeholder, own.Hint)
		}
		if own.Context != element.Context {
			described.Near = own.Context
		}
		if !byPosition().MatchString(described.Near) || described.Href != "" {
			return described
		}
		described.Near, described.Unmatched = "", target.Selector == ""
	} else if (page == nil || page.Cut) && target.Ref != 0 && slices.Contains(controlRoles, element.Role) {
		return described
	}
	if described.Unmatched = described.Unmatched || target.Text == ""; !described.Unmatched {
		written, lasts := r.lasting(target)
		described.Written, described.Unmatched, described.Href = written, !lasts, ""
	}
	return described
}

// Lasting returns a target in a form that outlives its page: for a ref, its role and name. A point has none.
// pages are those, besides the last observation, on which the agent may have seen it.
func (r *Reader) Lasting(text client.Target, pages ...*outline.Page) (_ client.Target, lasts bool) {
	target, err := ParseTarget(text)
	if err != nil {
		return "", false
	}
	return r.lasting(target, pages...)
}

func (r *Reader) lasting(target Target, pages ...*outline.Page) (_ client.Target, lasts bool) {
	switch {
	case target.Selector != "":
		return client.Target("css=" + target.Selector), true
	case target.Ref == 0:
		return client.Target(target.Text), target.Point == nil && !byPosition().MatchString(target.Context)
	}
	_, label, _ := r.tab.Refs.Find(target.Ref)
	label.Context = ""
	for _, page := range append(pages, r.observed) {
		if printed, found := ControlOn(page, target.Ref); found {
			label = printed
			break
		}
	}
	text := label.Role + " " + printable.Quote(cmp.Or(label.Name, label.Placeholder, label.Hint))
	if label.Context != "" {
		text += " [ctx: " + printable.Quote(label.Context) + "]"
	}
	return client.Target(text), checkRole(label.Role, "") == nil && !byPosition().MatchString(label.Context)
}

// ControlOn returns a control as a page prints it. The page may be nil.
func ControlOn(page *outline.Page, ref int) (_ protocol.Item, found bool) {
	if page == nil || ref == 0 {
		return protocol.Item{}, false
	}
	for _, line := range page.Lines {
		if i := slices.IndexFunc(line.Items, func(item protocol.Item) bool { return item.Node == ref }); i >= 0 {
			return line.Items[i], slices.Contains(controlRoles, line.Items[i].Role)
		}
	}
	return protocol.Item{}, false
}
