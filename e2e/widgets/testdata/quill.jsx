import Quill from "quill";
import "quill/dist/quill.snow.css";
import { add, truth } from "./page.jsx";

const editor = new Quill(add("<div><p>Old text</p></div>"), { theme: "snow", placeholder: "Write here" });
editor.root.ariaLabel = "Story";
truth.text = () => editor.getText().replace(/\n$/, "");
