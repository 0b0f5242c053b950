package payload

import (
	"strings"
	"testing"

	"bsk/client"
)

func TestAMessageIsFoundInTheShapesThatServersUse(t *testing.T) {
	for body, want := range map[string]string{
		`{"errorMessage":"Title cannot be empty","renderFormat":"text"}`:                         "Title cannot be empty",
		`{"code":"rest_invalid_param","message":"Invalid slug","data":{"status":400}}`:           "Invalid slug",
		`{"message":"Validation Failed","errors":[{"field":"title","code":"missing"}]}`:          "Validation Failed; title: missing",
		`{"title":["is taken","is short"],"status":"bad"}`:                                       "title: is taken, is short",
		`{"errors":{"email":["is invalid"],"title":["is taken"]}}`:                               "email: is invalid; title: is taken",
		`{"detail":[{"loc":["body","age"],"msg":"not a number","type":"int"}]}`:                  "age: not a number",
		`{"type":"about:blank","title":"Out of credit","status":403}`:                            "Out of credit",
		`{"statusCode":400,"error":"Bad Request","message":["name is empty","age is negative"]}`: "name is empty; age is negative",
		`{"error":{"type":"card_error","message":"Declined"}}`:                                   "Declined",
		`{"ok":false,"status":"error"}`:                                                          "",
		`<title>Site</title><nav>Home</nav><p>Other<div role=alert>Name is <b>taken</b>.</div>`:  "Name is taken.",
		"No\n way\U000E0041\u200b":                                                               "No way",
		strings.Repeat("x", 300):                                                                 strings.Repeat("x", 199) + "…",
	} {
		if got := Message("", body); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestPointersAndKeys(t *testing.T) {
	doc, _ := Parse(` {"a/b": {"~": [0, {"n": 1.50, "tags": [{"x": 1}, {}], "by": {"id": 2}, "c.d": 3}]}} `)
	item, err := At(doc, "/a~1b/~0/1")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := Pick(item, []string{"by.id", "n", "tags.x", "c.d"}); string(got) != `{"by.id":2,"n":1.50,"tags.x":[1,null],"c.d":3}` {
		t.Errorf("picked %s", got)
	}
	if _, err := Pick(item, []string{"n", "titel"}); client.ReasonOf(err) != "key_not_found" {
		t.Errorf("a key that nothing has gave %v", err)
	}
	for _, pointer := range []string{"/", "/a/b", "/a~1b/~0/2", "/a~1b/~0/01", "/a~1b/~0/-1", "/a~1b/~0/0/x"} {
		if _, err := At(doc, pointer); client.ReasonOf(err) != "pointer_not_found" {
			t.Errorf("%s gave %v", pointer, err)
		}
	}
	if CheckPointer("items") == nil || CheckPointer("/a~2") == nil {
		t.Error("a pointer that is not valid was taken")
	}
}
