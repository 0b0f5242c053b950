import { add, truth } from "./page.jsx";

const script = document.head.appendChild(document.createElement("script"));
script.src = "/node_modules/tinymce/tinymce.min.js";
script.onload = async () => {
  const [editor] = await window.tinymce.init({
    target: add("<textarea><p>Old text</p></textarea>"),
    license_key: "gpl",
    placeholder: "Write here",
    iframe_aria_text: "Story",
    promotion: false,
  });
  truth.saved = () => editor.getContent();
};
