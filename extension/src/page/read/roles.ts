// An element's role, as Chrome's accessibility tree would give it.

import { isCodeEditor } from "../editors";
import { listensTo } from "../listening";

export const words = (list: string): Set<string> => new Set(list.split(" "));

/** Roles that get a ref. */
export const CONTROLS = words(
  "button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab treeitem menuitem menuitemcheckbox menuitemradio canvas video audio",
);
export const TEXT_ENTRY = words("textbox searchbox spinbutton combobox");
/** Roles that are printed with their content indented under them. */
export const CONTAINERS = words(
  "main navigation banner contentinfo complementary search dialog alertdialog alert status log table grid treegrid tree menu menubar tablist radiogroup tooltip",
);
/** Containers that are worth a line only when they have a name. */
export const NAMED_CONTAINERS = words("form region group toolbar tabpanel figure");
export const CELLS = words("cell gridcell columnheader rowheader");
const OTHERS = words("heading img row listitem article progressbar meter");

const INPUT_ROLES: Record<string, string> = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  hidden: "",
};

const TAG_ROLES = new Map(
  Object.entries({
    button: "button",
    textarea: "textbox",
    option: "option",
    canvas: "canvas",
    img: "img",
    main: "main",
    nav: "navigation",
    aside: "complementary",
    search: "search",
    dialog: "dialog",
    output: "status",
    form: "form",
    section: "region",
    fieldset: "group",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    li: "listitem",
    article: "article",
    progress: "progressbar",
    meter: "meter",
    iframe: "iframe",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
  }),
);

function isKnown(role: string): boolean {
  return (
    CONTROLS.has(role) || CONTAINERS.has(role) || NAMED_CONTAINERS.has(role) || CELLS.has(role) || OTHERS.has(role)
  );
}

/** Returns the role, or "" for an element that is only a wrapper. */
export function roleOf(element: Element): string {
  const native = nativeRole(element);
  const declared = element.getAttribute("role");
  if (declared === null || native === "iframe" || (native === "textbox" && isCodeEditor(element))) return native;
  const roles = declared.toLowerCase().replace("image", "img").split(/\s+/);
  // A control stays one, whatever it is declared to be.
  if (roles.includes("none") || roles.includes("presentation")) return CONTROLS.has(native) ? native : "";
  const role = roles.find(isKnown) ?? native;
  // A status bar that announces nothing is no message.
  if (role === "status" && element.ariaLive === "off") return native;
  return CONTROLS.has(native) && !CONTROLS.has(role) && native !== "canvas" ? native : role;
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") || listensTo(element, "click")
        ? "link"
        : "";
    case "input": {
      const input = element as HTMLInputElement;
      const role = INPUT_ROLES[input.type] ?? "textbox";
      return input.list && TEXT_ENTRY.has(role) ? "combobox" : role;
    }
    case "select": {
      const select = element as HTMLSelectElement;
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "summary":
      return element.parentElement?.localName === "details" ? "button" : "";
    case "video":
    case "audio":
      return element.hasAttribute("controls") ? tag : "";
    case "header":
    case "footer":
      if (element.matches(":is(article, aside, main, nav, section, dialog, [role=main], [role=dialog]) *")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return isEditingHost(element) || isCodeEditor(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
  }
}

export function isEditingHost(element: Element): boolean {
  if (element.localName !== "body" && !element.hasAttribute("contenteditable")) return false;
  if (!(element instanceof HTMLElement) || !element.isContentEditable) return false;
  return element.localName === "body" || !element.parentElement?.isContentEditable;
}

/** A dropdown that calls itself a menu is also the button that opens it. */
export function isOpener(element: Element, role: string): boolean {
  return role === "menu" && element.hasAttribute("aria-expanded") && element.getAttribute("tabindex") === "0";
}

/** Whether a press on this element would be its own business. */
export function isControl(element: Element): boolean {
  return CONTROLS.has(roleOf(element));
}
