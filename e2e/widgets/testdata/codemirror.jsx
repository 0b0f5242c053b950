import { placeholder } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { add, lines, truth } from "./page.jsx";

const editor = new EditorView({
  doc: lines(location.hash === "#long" ? 600 : 2),
  parent: add(),
  extensions: [
    basicSetup,
    placeholder("Write code"),
    EditorView.contentAttributes.of({ "aria-label": "Code" }),
    EditorView.theme({ "&": { height: "200px" } }),
  ],
});
truth.text = () => editor.state.doc.toString();
