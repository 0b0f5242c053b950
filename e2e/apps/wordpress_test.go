//go:build apps && unix

package apps

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
	"bsk/e2e/rig/wordpress"
)

func TestWordPress(t *testing.T) {
	var picture bytes.Buffer
	rig.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 200, 120))))
	site := wordpress.Start(t)
	a := newAgent(t, site.URL, map[string]string{"harbour.png": picture.String()})
	a.Person, a.Answer = a.Host.Present(t), "once"
	site.SignIn(a.Person)
	admin := site.URL + "/wp-admin/"
	post := func(column string) string {
		return site.SQL("select " + column + " from wp_posts where post_type = 'post' and post_title = 'Harbour news'")
	}
	option := func(name string) string {
		return site.SQL("select option_value from wp_options where option_name = '" + name + "'")
	}
	const title = `link "“Harbour news” (Edit)"`

	a.task("publish a post of several blocks with an image", func() {
		a.Open(admin + "post-new.php")
		a.Plan(scripted.Await(`button "Close dialog"`), scripted.Click(`button "Close dialog"`), scripted.Find("Add title"))
		a.Plan(
			scripted.Fill(`textbox "Add title"`, "Harbour news").Submit(),
			scripted.Type("The harbour opens at nine.\n/heading"),
			scripted.Await(`option "Heading"`),
			scripted.Click(`option "Heading"`),
			scripted.Type(
				"Berths\nTwelve are free.\n/image",
			),
			scripted.Await(`option "Image"`),
			scripted.Click(`option "Image"`),
			scripted.Await(`button "Upload"`),
		)
		a.Run("upload", `button "Upload"`, "--file", "harbour.png")
		a.Plan(scripted.Await(`img "This image has an empty alt attribute; its file name is harbour.png"`), scripted.Click(`button "Publish"`))
		a.Plan(scripted.Click(a.Seek("Publish", `button "Publish".*\[focused\]`)), scripted.Await(`text "Post published."`))
		rig.Contains(t, post("post_status, post_content"), "publish\t", "<p>The harbour opens at nine.</p>", "<h2>Berths</h2>",
			"<p>Twelve are free.</p>", `/harbour.png" alt=""`)
		path := site.SQL("select meta_value from wp_postmeta where meta_value like '%/harbour.png'")
		stored, err := os.ReadFile(filepath.Join(site.Dir, "wp-content/uploads", path))
		rig.Must(t, err)
		rig.Equal(t, string(stored), picture.String())
	})
	a.task("Quick Edit its tags and make it sticky", func() {
		a.Open(admin + "edit.php")
		a.Plan(scripted.Step{"action": "hover", "target": title}, scripted.Find("Quick edit"))
		a.Plan(
			scripted.Click(`button "Quick edit “Harbour news” inline"`),
			scripted.Find("Tags"),
			scripted.Find("sticky"),
			scripted.Find("Update"),
		)
		update := a.Control(`button "Update"`)
		a.Plan(scripted.Fill(a.Control(`combobox "Tags"`), "ships, tides"), scripted.Click(a.Control(`checkbox "Make this post sticky"`)))
		// The form says "publish" again, which only its request shows. The person allows that, and the hint is followed.
		rig.Contains(t, a.Try("click", update).Stderr, "the person has now allowed it", "repeat the action")
		a.Plan(scripted.Click(update), scripted.Await(`link "tides"`))
		rig.Equal(t, option("sticky_posts"), fmt.Sprintf("a:1:{i:0;i:%s;}", post("ID")))
		rig.Equal(t, site.SQL(`select name from wp_terms join wp_term_taxonomy using (term_id) join wp_term_relationships
			using (term_taxonomy_id) where taxonomy = 'post_tag' and object_id = `+post("ID")+" order by name"), "ships\ntides")
	})
	a.task("correct one paragraph", func() {
		before := post("post_content")
		a.Run("click", title)
		a.Plan(scripted.Fill(a.Seek("Twelve", `textbox.*="Twelve are free`), "Seven").With("replace", "Twelve"), scripted.Find("Update"))
		a.Plan(scripted.Click(a.Seek("Update", `button "Update"`)), scripted.Await(`text "Post updated."`))
		rig.Equal(t, post("post_content"), strings.Replace(before, "Twelve", "Seven", 1))
	})
	a.task("trash posts in bulk", func() {
		a.Open(admin + "edit.php?s=Note+2")
		rig.Contains(t, a.Plan(
			scripted.Click(`checkbox "Select Note 20"`), scripted.Click(`checkbox "Select Note 22"`),
			scripted.Select(a.Control(`combobox "Select bulk action"`), "Move to Trash"), scripted.Click(a.Control(`button "Apply"`)),
		), "2 posts moved to the Trash.")
		rig.Equal(t, site.SQL("select post_title from wp_posts where post_status = 'trash' order by 1"), "Note 20\nNote 22\nOld")
	})
	a.task("set the time zone", func() {
		a.Plan(scripted.Navigate(a.Given(admin+"options-general.php")), scripted.Find("Timezone"), scripted.Find("Save"))
		rig.Contains(t, a.Plan(scripted.Select(`combobox "Timezone"`, "Oslo"), scripted.Click(`button "Save Changes"`)), "Settings saved.")
		rig.Equal(t, option("timezone_string"), "Europe/Oslo")
	})
	a.task("add text in the site editor", func() {
		a.Plan(
			scripted.Navigate(a.Given(admin+"site-editor.php")),
			scripted.Await(`text "book recommendations"`),
			scripted.Find("book recommendations"),
		)
		a.Plan(
			scripted.Click(
				a.Seek("book recommendations", `textbox "Paragraph block"`),
			),
			scripted.Press("End"),
			scripted.Type("\nWrite to the harbour master."),
			scripted.Find("Save"),
		)
		a.Run("click", a.Seek("Save", `button "Save"`))
		a.Plan(scripted.Click(a.Seek("Save", `button "Save".*\[focused\]`)), scripted.Await(`text "Site updated."`))
		rig.Contains(t, site.SQL("select post_content from wp_posts where post_type = 'wp_template' and post_name = 'home'"),
			">Got any book recommendations?", ">Write to the harbour master.</p>")
	})
	a.Run("close")
}
