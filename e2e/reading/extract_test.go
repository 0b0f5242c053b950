package reading

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestExtractTable(t *testing.T) {
	a := rig.Visit(t, `<table id=small><tr><td>x<td>y</table>
		<table><thead><tr><th rowspan=2>Name<th colspan=2>Score<th><tr><th>Min<th>Max<th></thead>
		<tr><td rowspan=2>Ann, "A"<td>-5<td>=1+1<td><input type=checkbox checked>
		<tr hidden><td>Hidden
		<tr><td colspan=2>@cmd<td><select><option>S<option selected>M</select>
		<tr><td><p>李</p><p>明</p><td><img alt=Yes width=9 height=9></table>
		<div role=grid><div role=row><b role=columnheader>A</b><b role=columnheader>A</b></div>
		<div role=row><b role=gridcell>1</b><b role=gridcell><button>Go</button></b></div></div>`)
	const csv = `Name,Score Min,Score Max,column 4
"Ann, ""A""",-5,'=1+1,[x]
"Ann, ""A""",'@cmd,'@cmd,M
李 明,Yes,,`
	rig.Equal(t, a.Do("extract", "table", "--format", "csv"), csv)
	rig.Contains(t, a.Do("extract", "table"), `[{"Name":"Ann, \"A\"","Score Min":"-5","Score Max":"=1+1","column 4":"[x]"},`)
	rig.Equal(t, a.Do("extract", "table", "#small"), `[{"column 1":"x","column 2":"y"}]`)
	rig.Equal(t, a.Do("extract", "table", `button "Go"`), `[{"A":"1","A 2":"Go"}]`)

	rig.Contains(t, a.Do("extract", "table", "--format", "csv", "--out", "t.csv"), "rows=3 pages=1 truncated=false")
	saved, err := os.ReadFile(filepath.Join(a.Dir, "t.csv"))
	rig.Must(t, err)
	rig.Equal(t, string(saved), csv+"\n")
	rig.Contains(t, a.Run("extract", "table", "--max-rows", "2").Exits(0).Stderr, "more than 2 rows")

	a.Load(`<p>Nothing</p>`)
	a.Fails(client.NotFound, "nothing_to_extract", "extract", "table")
	a.Fails(client.NotFound, "nothing_to_extract", "extract", "list")
}

func TestExtractFindsTheLargestTableWhateverItsLastRowHolds(t *testing.T) {
	for _, last := range []string{`<tr style="height: 9px">`, `<tr><td colspan=3>Total`} {
		a := rig.Visit(t, `<table><tr><td>x<td>y<tr><td>x<td>y<tr><td>x<td>y</table>
			<table><tr><th>A<th>B<th>C<tr><td>1<td>2<td>3<tr><td>4<td>5<td>6`+last+`</table>`)
		rig.Contains(t, a.Do("extract", "table", "--format", "csv"), "A,B,C\n1,2,3\n4,5,6")
	}
}

func TestExtractList(t *testing.T) {
	a := rig.Visit(t, `<nav><ul>`+numbered(`<li><a href=/n%d>Section number %[1]d</a>`, 9)+`</ul></nav>
		<main>`+numbered(`<div class=card><h3><a href=/b%d>Book %[1]d</a></h3><p>by <a href=/w>A Long Name</a></p><button>Keep %[1]d</button></div>`, 3)+`</main>`)
	books := "title,text,url" + numbered("\nBook %d,by A Long Name Keep %[1]d,"+a.Site.URL("/b%[1]d"), 3)
	rig.Equal(t, a.Do("extract", "list", "--format", "csv"), books)
	rig.Equal(t, a.Do("extract", "list", `button "Keep 2"`, "--format", "csv"), books)
	rig.Equal(t, len(rig.JSON[client.Extraction](a.Run("extract", "list", "nav", "--json")).Rows), 9)
	rig.Contains(t, a.Do("extract", "list", "--item-selector", "button"), `{"title":"","text":"Keep 3","url":""}`)
	a.Fails(client.InvalidParams, "invalid_selector", "extract", "list", "--item-selector", "<")
}

func firstCells(e client.Extraction) string {
	var cells []string
	for _, row := range e.Rows {
		cells = append(cells, row[0])
	}
	return strings.Join(cells, " ")
}

func TestExtractFollowsLinksToLaterPages(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	start := a.Site.Handle("/rows", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		next, other := fmt.Sprintf(`<a href="?page=%d">Next</a>`, page+1), ""
		if page == 2 { // where the wanted table is no longer the largest
			next, other = `<a>Next</a>`, `<table><tr><th>Other`+strings.Repeat("<tr><td>no", 9)+`</table>`
		}
		rig.WriteHTML(w, fmt.Sprintf(`%s<table><tr><th>N<tr><td>%da<tr><td>%[2]db</table>%[1]s%[3]s`, next, page, other))
	})
	extract := func(next string, args ...string) client.Extraction {
		a.Do("navigate", start)
		if next == "" {
			next = a.Ref(`link "Next"`)
		}
		return rig.JSON[client.Extraction](a.Run(append([]string{"extract", "table", "--json", "--next", next}, args...)...))
	}
	for _, next := range []string{"", "table + a[href]"} {
		all := extract(next)
		rig.Equal(t, fmt.Sprint(firstCells(all), " ", all.Pages, all.Truncated, all.Stopped), "0a 0b 1a 1b 2a 2b 3 false")
	}
	some := extract("", "--max-pages", "2")
	rig.Equal(t, fmt.Sprint(firstCells(some), " ", some.Truncated), "0a 0b 1a 1b true")
	rig.Contains(t, some.Stopped, "--max-pages")
	rig.Equal(t, firstCells(extract("", "--max-rows", "3")), "0a 0b 1a")
	rig.Contains(t, extract(`link "Nxet"`).Stopped, "missing or disabled on the first page")
	a.Fails(client.InvalidParams, "ambiguous_target", "extract", "table", "--next", `link "Next"`)
}

func TestExtractFollowsAButtonThatChangesTheRows(t *testing.T) {
	const page = `<table id=t><tr><td>0</table><button id=b>More</button><script>let n = 0; b.onclick = () => {%s}</script>`
	a := rig.Shared(t).NewAgent(t)
	for script, want := range map[string]string{
		`t.insertRow().innerHTML = "<td>" + ++n; b.disabled = n == 2`:                            "0 1 2 false ",
		`t.innerHTML = ""; b.hidden = ++n == 2; setTimeout(() => t.innerHTML = "<td>" + n, 400)`: "0 1 2 false ",
		`t.innerHTML = "<td>" + ++n % 2`:                                                         `0 1 false button "More" led back to a page that had been read`,
		`t.innerHTML = "<td>1"; b.onclick = () => confirm("Sure?")`:                              "0 1 true ",
	} {
		a.Load(fmt.Sprintf(page, script))
		got := rig.JSON[client.Extraction](a.Run("extract", "table", "--json", "--next", `button "More"`))
		rig.Contains(t, fmt.Sprint(firstCells(got), " ", got.Truncated, " ", got.Stopped), want)
		if got.Truncated {
			rig.Contains(t, got.Stopped, "Sure?")
			a.Do("dialog", "dismiss")
		}
	}
}
