// Accessible names. The libraries for this neither see into closed shadow roots nor are fast enough
// for a page of 35,000 elements, so this follows the part of the algorithm that pages use.

import { childrenOf, labelsOf, lineage, styleOf } from "../dom";
import { inputOf, isCodeEditor } from "../editors";
import { ANYTHING, consult, dependOn, dependOnId } from "../kept/watches";
import { clip, tidy } from "../text";
import { choiceOf, isChooser } from "./choice";
import { affixesOf, generated } from "./generated";
import { titleOf } from "./items";
import { Pen, spelled, whollyStruck } from "./marks";
import { isControl, isOpener, roleOf, words } from "./roles";
import { isSeen, UNDRAWN, writtenText } from "./seen";
import { mayHavePseudo } from "./sheets";
import { isInline } from "./sight";

const FROM_CONTENT = words(
  "button link option checkbox radio switch tab treeitem menuitem menuitemcheckbox menuitemradio heading clickable",
);
const FIELDS = words("textbox searchbox spinbutton combobox listbox checkbox radio switch slider");
/** Content that is no part of the name of the element around it. */
const APART = words("menu listbox group tree dialog table iframe");
const DEFAULT_LABELS: Record<string, string> = {
  submit: "Submit",
  reset: "Reset",
  image: "Submit",
  file: "Choose File",
};

/** How much of a name may be text that no person sees: enough for a screen reader's label. */
export const MAX_LABEL = 80;
/** A longer text follows under its control. */
export const MAX_NAME = 300;
/** A clickable element may be a whole card. */
export const MAX_CLICKABLE_NAME = 100;
const MAX_DEPTH = 50;
const MAX_NODES = 500;
const MAX_SIBLINGS = 10;

export function nameOf(element: Element, role: string): string {
  return namingOf(element, role).name;
}

/** A name that is struck as a whole has no marks, so that a task keeps its name when it is ticked off. */
export function namingOf(element: Element, role: string): { name: string; struck: boolean } {
  const limit = role === "clickable" || role === "listitem" ? MAX_CLICKABLE_NAME : MAX_NAME;
  const finished = (written: string, most: number): { name: string; struck: boolean } => {
    const plain = whollyStruck(written);
    return { name: clip(plain ?? spelled(written), most), struck: plain !== undefined };
  };
  const name = new Naming(element, false).name(role);
  if (name.length <= MAX_LABEL) return finished(name || (FIELDS.has(role) ? nearbyText(element, role) : ""), limit);
  const strict = new Naming(element, true);
  const seen = strict.name(role);
  return strict.unseen <= MAX_LABEL ? finished(name, limit) : seen ? finished(seen, limit) : finished(name, MAX_LABEL);
}

/** The computation of one name. */
class Naming {
  /** How many characters were left out because no person sees them. */
  unseen = 0;
  private nodes = 0;
  private readonly pen = new Pen();

  constructor(
    private readonly element: Element,
    private readonly seenOnly: boolean,
  ) {}

  name(role: string): string {
    const { element } = this;
    const named = role === "textbox" && isCodeEditor(element) ? (inputOf(element) ?? element) : element;
    const fromContent = FROM_CONTENT.has(role) || isOpener(element, role);
    return (
      tidy(this.referenced(named)) ||
      tidy(this.spoken(named.getAttribute("aria-label"))) ||
      tidy(this.native(named)) ||
      (role === "listitem" ? titleOf(element) : "") ||
      (fromContent ? tidy(this.content(element, 0)) : "") ||
      tidy(this.spoken(element.getAttribute("title")))
    );
  }

  /** Text that only a screen reader gets. */
  private spoken(text: string | null | undefined): string {
    if (!this.seenOnly) return text ?? "";
    this.unseen += tidy(text ?? "").length;
    return "";
  }

  private referenced(element: Element): string {
    if (!element.hasAttribute("aria-labelledby")) return "";
    const text = (label: Element): string =>
      this.spoken(label.getAttribute("aria-label")) ||
      (label.checkVisibility() ? this.content(label, 0) : this.spoken(label.textContent));
    const labels = element.ariaLabelledByElements ?? [];
    element.getAttribute("aria-labelledby")?.split(/\s+/).forEach(dependOnId);
    labels.forEach(dependOn);
    if (this.seenOnly) dependOn(ANYTHING); // a label may be scrolled out of sight
    return labels.map(text).join(" ");
  }

  private native(element: Element): string {
    const child = (tag: string): Element | null => element.querySelector(`:scope > ${tag}`);
    switch (element.localName) {
      case "img":
      case "area":
        return this.spoken(element.getAttribute("alt"));
      case "svg":
        return this.spoken(child("title")?.textContent);
      case "fieldset":
      case "table": {
        const caption = child(element.localName === "table" ? "caption" : "legend");
        return caption ? this.part(caption, 0) : "";
      }
      case "option":
        return element.getAttribute("label") ?? "";
    }
    const labels = labelsOf(element)
      .map((label) => this.content(label, 0))
      .join(" ");
    if (labels.trim() || !(element instanceof HTMLInputElement) || roleOf(element) !== "button") return labels;
    const own = element.type === "file" ? "" : element.type === "image" ? this.spoken(element.alt) : element.value;
    return own || (DEFAULT_LABELS[element.type] ?? "");
  }

  /** The text of an element's content, leaving out the element that is being named. */
  private content(element: Element, depth: number): string {
    const [before, after] = element.localName === "label" ? [] : affixesOf(element);
    // Whether those are seen depends on what is around them, which for a label is not what is around its field.
    if (mayHavePseudo(element) && !Node.prototype.contains.call(this.element, element))
      consult(ANYTHING, () => affixesOf(element).join());
    let text = "";
    for (const child of childrenOf(element)) {
      if (++this.nodes > MAX_NODES) break;
      if (child instanceof Text) {
        const { data } = child;
        text += this.pen.write(
          !this.seenOnly || data.trim() === "" || isSeen(child) ? data : this.spoken(data),
          element,
        );
      } else if (child instanceof Element && child !== this.element && depth < MAX_DEPTH) {
        text += this.part(child, depth + 1);
      }
    }
    if (text.trim() && before !== undefined) return affixed(before, element) + text + affixed(after, element);
    // Where it is all there is, and as a label's asterisk, even decoration counts.
    return this.spoken(generated(element, "::before")) + text + this.spoken(generated(element, "::after"));
  }

  private part(element: Element, depth: number): string {
    const tag = element.localName;
    if (tag === "br") return " ";
    if (UNDRAWN.has(tag) || tag === "select" || tag === "textarea" || element.getAttribute("aria-hidden") === "true")
      return "";
    const { display, visibility } = styleOf(element);
    if (display === "none" || visibility !== "visible" || APART.has(roleOf(element)) || this.isPopup(element))
      return "";
    const declared =
      this.spoken(element.getAttribute("aria-label")?.trim()) ||
      (tag === "img" || tag === "svg" ? this.native(element) : "");
    if (declared) return ` ${declared} `;
    const decorative = tag === "img" && element.hasAttribute("alt");
    if (!isInline(display)) this.pen.lift();
    const text = this.content(element, depth) || (decorative ? "" : this.spoken(element.getAttribute("title")));
    if (isInline(display)) return text;
    this.pen.lift();
    return ` ${text} `;
  }

  /** A dropdown keeps its name while the list inside it is open. */
  private isPopup(element: Element): boolean {
    const controls = this.element.getAttribute("aria-controls");
    return controls !== null && controls === element.getAttribute("id") && isOpener(this.element, roleOf(this.element));
  }
}

const affixed = (affix: string | undefined, element: Element): string => (affix ? new Pen().write(affix, element) : "");

/** Names a field that has no label by the text beside it, as a person would. */
function nearbyText(field: Element, role: string): string {
  const ticks = role === "checkbox" || role === "radio" || role === "switch";
  // What a combobox has chosen is not its name, which stands outside its frame.
  const { frame, parts } = isChooser(field) ? choiceOf(field) : { frame: undefined, parts: [] };
  const framed = frame ? lineage(field).toArray().indexOf(frame) : 0;
  let current: Element | null = field;
  for (let level = -framed; current && level < 3; level++, current = current.parentElement) {
    const text = (ticks && beside(current, "nextSibling", parts)) || beside(current, "previousSibling", parts);
    if (text !== undefined) return text.length <= MAX_LABEL ? text.replace(/\s*[:：]$/, "") : "";
  }
  return "";
}

/** Returns the nearest text on one side: "" if something else is nearer, undefined if nothing is. */
function beside(node: Node, side: "previousSibling" | "nextSibling", except: Node[]): string | undefined {
  let sibling = node[side];
  dependOn(node); // a sibling that comes or goes touches it
  for (let passed = 0; sibling && passed < MAX_SIBLINGS; passed++, sibling = sibling[side]) {
    dependOn(sibling);
    if (except.includes(sibling)) continue;
    let text = sibling instanceof Text && sibling.data.trim() !== "" && isSeen(sibling) ? tidy(sibling.data) : "";
    if (sibling instanceof Element && sibling.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      const taken = sibling instanceof HTMLLabelElement && sibling.control?.checkVisibility();
      const others = "a[href], button, input:not([type=hidden]), select, textarea, form, h1, h2, h3, [tabindex]";
      if (taken || sibling instanceof HTMLFormElement || isControl(sibling)) return "";
      if (sibling.matches(others) || sibling.querySelector(others)) return "";
      text = tidy(writtenText(sibling, MAX_LABEL));
    }
    if (/[\p{L}\p{N}]/u.test(text)) return text;
  }
  return undefined;
}
