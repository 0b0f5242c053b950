import { add, lines, truth } from "./page.jsx";

const loader = document.head.appendChild(document.createElement("script"));
loader.src = "/node_modules/monaco-editor/min/vs/loader.js";
loader.onload = () => {
  window.require.config({ paths: { vs: "/node_modules/monaco-editor/min/vs" } });
  window.require(["vs/editor/editor.main"], () => {
    const editor = window.monaco.editor.create(add('<div style="height: 200px"></div>'), {
      value: { "#long": lines(600), "#wrapped": "word ".repeat(36).repeat(2).trim() }[location.hash] ?? lines(2),
      wordWrap: location.hash === "#wrapped" ? "on" : "off",
      ariaLabel: "Code",
      placeholder: "Write code",
    });
    truth.text = () => editor.getValue();
  });
};
