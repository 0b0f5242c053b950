import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { add, truth } from "./page.jsx";

const editor = createEditor();
editor.setRootElement(add('<div contenteditable role="textbox" aria-label="Story"></div>'));
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Old text"))));
truth.text = () =>
  editor.read(() =>
    $getRoot()
      .getChildren()
      .map((block) => block.getTextContent())
      .join("\n"),
  );
