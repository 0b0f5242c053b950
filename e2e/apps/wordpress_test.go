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
	"bsk/e2e/rig/wordpress"
)

func TestWordPress(t *testing.T) {
	var picture bytes.Buffer
	rig.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 200, 120))))
	site := wordpress.Start(t)
	a := newAgent(t, site.URL, map[string]string{"harbour.png": picture.String()})
	a.person = a.host.Present(t)
	site.SignIn(a.person)
	admin := site.URL + "/wp-admin/"
	post := func(column string) string {
		return site.SQL("select " + column + " from wp_posts where post_type = 'post' and post_title = 'Harbour news'")
	}
	option := func(name string) string {
		return site.SQL("select option_value from wp_options where option_name = '" + name + "'")
	}
	const title = `link "“Harbour news” (Edit)"`

	a.task("publish a post of several blocks with an image", func() {
		a.run("open", admin+"post-new.php")
		a.click(a.await(`button "Close dialog"`))
		a.fill(`textbox "Add title"`, "Harbour news", "--submit")
		a.run("type", "--value", "The harbour opens at nine.\n/heading")
		a.click(a.await(`option "Heading"`))
		a.run("type", "--value", "Berths\nTwelve are free.\n/image")
		a.click(a.await(`option "Image"`))
		a.on("upload", a.await(`button "Upload"`), "--file", "harbour.png")
		a.await(`img "This image has an empty alt attribute; its file name is harbour.png"`)
		a.click(`button "Publish"`)
		a.click(a.find("Publish", `button "Publish".*\[focused\]`))
		a.await(`text "Post published."`)
		rig.Contains(t, post("post_status, post_content"), "publish\t", "<p>The harbour opens at nine.</p>", "<h2>Berths</h2>",
			"<p>Twelve are free.</p>", `/harbour.png" alt=""`)
		path := site.SQL("select meta_value from wp_postmeta where meta_value like '%/harbour.png'")
		stored, err := os.ReadFile(filepath.Join(site.Dir, "wp-content/uploads", path))
		rig.Must(t, err)
		rig.Equal(t, string(stored), picture.String())
	})
	a.task("Quick Edit its tags and make it sticky", func() {
		a.run("open", admin+"edit.php")
		a.on("hover", title)
		a.click(`button "Quick edit “Harbour news” inline"`)
		a.fill(a.find("Tags", `combobox "Tags"`), "ships, tides")
		a.click(a.find("sticky", `checkbox "Make this post sticky"`))
		// The form says "publish" again, which only its request shows. The person allows that, and the hint is followed.
		update := a.find("Update", `button "Update"`)
		rig.Contains(t, a.try("click", update).Stderr, "the person has now allowed it", "repeat the action")
		a.click(update)
		a.await(`link "tides"`)
		rig.Equal(t, option("sticky_posts"), fmt.Sprintf("a:1:{i:0;i:%s;}", post("ID")))
		rig.Equal(t, site.SQL(`select name from wp_terms join wp_term_taxonomy using (term_id) join wp_term_relationships
			using (term_taxonomy_id) where taxonomy = 'post_tag' and object_id = `+post("ID")+" order by name"), "ships\ntides")
	})
	a.task("correct one paragraph", func() {
		before := post("post_content")
		a.click(title)
		a.fill(a.find("Twelve", `textbox.*="Twelve are free`), "Seven", "--replace", "Twelve")
		a.click(a.find("Update", `button "Update"`))
		a.await(`text "Post updated."`)
		rig.Equal(t, post("post_content"), strings.Replace(before, "Twelve", "Seven", 1))
	})
	a.task("trash posts in bulk", func() {
		a.run("open", admin+"edit.php?s=Note+2")
		a.click(`checkbox "Select Note 20"`)
		a.click(`checkbox "Select Note 22"`)
		a.on("select", a.ref(`combobox "Select bulk action"`), "--label", "Move to Trash")
		rig.Contains(t, a.click(a.ref(`button "Apply"`)), "2 posts moved to the Trash.")
		rig.Equal(t, site.SQL("select post_title from wp_posts where post_status = 'trash' order by 1"), "Note 20\nNote 22\nOld")
	})
	a.task("set the time zone", func() {
		a.run("open", admin+"options-general.php")
		a.on("select", `combobox "Timezone"`, "--label", "Oslo")
		rig.Contains(t, a.click(`button "Save Changes"`), "Settings saved.")
		rig.Equal(t, option("timezone_string"), "Europe/Oslo")
	})
	a.task("add text in the site editor", func() {
		a.run("open", admin+"site-editor.php")
		a.click(a.find("book recommendations", `textbox "Paragraph block"`))
		a.run("press", "End")
		a.run("type", "--value", "\nWrite to the harbour master.")
		a.click(a.find("Save", `button "Save"`))
		a.click(a.find("Save", `button "Save".*\[focused\]`))
		a.await(`text "Site updated."`)
		rig.Contains(t, site.SQL("select post_content from wp_posts where post_type = 'wp_template' and post_name = 'home'"),
			">Got any book recommendations?", ">Write to the harbour master.</p>")
	})
	a.run("close")
}
