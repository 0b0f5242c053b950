// Walks a document as it is drawn, and gathers its texts and controls into lines.

import type { CaptureArgs, Excerpt, Item, Line } from "../../protocol.gen";
import { boxesOf, parentOf, styleOf, visibleLabels } from "../dom";
import { itemOf, numberOf } from "../nodes";
import { clip, lettersOf, sameWords, spellInvisible, tidy, withoutInvisible } from "../text";
import { surfaceOf } from "./choice";
import { affixesOf } from "./generated";
import { Lines } from "./lines";
import { STRUCK } from "./marks";
import { MAX_CLICKABLE_NAME, MAX_LABEL, MAX_NAME, nameOf, namingOf } from "./names";
import { CELLS, CONTAINERS, CONTROLS, hasClickListener, isOpener, NAMED_CONTAINERS, roleOf } from "./roles";
import { UNDRAWN } from "./seen";
import {
  isInBounds,
  isInline,
  isLegible,
  isShown,
  isTransparent,
  look,
  MIN_LEGIBLE_PX,
  type Sight,
  sightWithin,
} from "./sight";
import { noteSource } from "./sources";
import { addStates, isField, MAX_VALUE } from "./states";
import { Drawn, type DrawnText, Tree } from "./tree";

/** What an element inherits in the walk. */
interface Scope {
  sight: Sight;
  depth: number;
  /** An ancestor has the pointer cursor, or is a control. */
  pointer: boolean;
  /** The text is a label's, which its field's name already says. */
  labelling: boolean;
  /** The parent lays its children out side by side. */
  sideBySide: boolean;
  /** An ancestor is a table row that is printed as one line. */
  inRow: boolean;
}

/** An element, and what the walk has found out about it. */
interface Visit {
  drawn: Drawn;
  element: Element;
  style: CSSStyleDeclaration;
  role: string;
  /** What holds for its own box, and for its content. */
  own: Sight;
  scope: Scope;
  /** The pointer cursor begins at this element. */
  hasCursor: boolean;
  /** What holds for its texts, once one has asked. */
  legible?: boolean;
  keepsLines?: boolean;
}

/** What stands between an element and its neighbours. */
type Gap = "none" | "space" | "text" | "line";

/** Deeper than this, the walk would exhaust the stack. */
const MAX_DEPTH = 600;
/** The text that a capture may hold, for each element that it may read. */
const CHARS_PER_ELEMENT = 40;
const MAX_TRANSPARENT_NAME = 40;
const ANY_CONTROL = "a[href], button, input, select, textarea, iframe, [role], [tabindex]";

export class Walk {
  out = new Lines();
  readonly controls: [Item, Element][] = [];
  /** The fields that show only a part of their value. */
  readonly excerpts: Excerpt[] = [];
  /** The elements that have a rare attribute. */
  readonly special: Element[] = [];
  /** How many texts and controls no person can see. */
  hidden = 0;
  tooDeep = false;
  unreadable = 0;

  private hiddenChars = 0;
  private elements = 0;
  private readonly tree = new Tree();
  private charsLeft: number;
  /** The number of the last item of each numbered list. */
  private readonly ordinals = new Map<Element, number>();

  /** The target, if there is one, is the element that was asked for, and its value is not cut short. */
  constructor(
    private readonly args: CaptureArgs,
    private readonly target: Element | undefined,
  ) {
    this.charsLeft = args.maxElements * CHARS_PER_ELEMENT;
  }

  get isFull(): boolean {
    return this.elements > this.args.maxElements || this.charsLeft < 0;
  }

  start(root: Element): void {
    const sight = sightWithin(parentOf(root));
    if (!UNDRAWN.has(root.localName))
      this.visit(new Drawn(root), {
        sight,
        depth: 0,
        pointer: false,
        labelling: false,
        sideBySide: false,
        inRow: false,
      });
    this.out.endLine();
  }

  private visit(drawn: Drawn, outer: Scope): void {
    this.elements++;
    if (outer.depth > MAX_DEPTH) this.tooDeep = true;
    if (this.isFull || outer.depth > MAX_DEPTH) return;
    this.tree.reach(drawn);
    if (drawn.tag === "br") this.out.endLine();
    else if (drawn.element instanceof HTMLFormElement) this.visitForm(drawn, outer);
    else this.visitElement(drawn, outer);
  }

  /** A form's fields hide its methods of the same name, which must not cost the rest of the page. */
  private visitForm(form: Drawn, outer: Scope): void {
    const { out } = this;
    try {
      this.visitElement(form, outer);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      this.out = out;
      this.unreadable++;
    }
  }

  private visitElement(drawn: Drawn, outer: Scope): void {
    const { element, style, display } = drawn;
    const role = drawn.role ?? roleOf(element);
    if (display === "none") {
      this.visitStandIn(element, role);
      return;
    }

    if (drawn.special) this.special.push(element);
    const inline = isInline(display);
    const [own, sight] = look(element, drawn, inline, outer.sight);
    const pointer = outer.pointer || drawn.cursor === "pointer";
    const labelling = outer.labelling || (element instanceof HTMLLabelElement && namesItsField(element));
    const sideBySide = display.endsWith("flex") && style.flexDirection === "row";
    const scope: Scope = { sight, depth: outer.depth + 1, pointer, labelling, sideBySide, inRow: outer.inRow };
    const visit: Visit = { drawn, element, style, role, own, scope, hasCursor: pointer && !outer.pointer };

    const flows = inline || display.startsWith("inline") || display.startsWith("ruby");
    const besideOthers = (outer.sideBySide && element.childElementCount === 0) || element instanceof SVGTextElement;
    const gap: Gap = besideOthers ? "text" : !flows ? "line" : inline ? "none" : "space";
    this.separate(gap);
    const numbered = display === "list-item" && this.number(element, style);
    if (CONTROLS.has(role) || isOpener(element, role)) this.visitControl(visit);
    else if (!role && this.isClickable(visit)) this.visitClickable(visit);
    else if (role) this.visitStructure(visit);
    else this.visitWrapper(visit);
    this.separate(gap);
    if (numbered) this.out.marker = "";
  }

  private separate(gap: Gap): void {
    if (gap === "text") this.out.endText();
    else if (gap === "line") this.out.endLine();
    else if (gap === "space") this.out.addSpace();
  }

  /** Gives an item of a numbered list its number. */
  private number(item: Element, style: CSSStyleDeclaration): boolean {
    const list = item.parentElement;
    if (!(list instanceof HTMLOListElement) || !(item instanceof HTMLLIElement)) return false;
    const first = list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start;
    const last = this.ordinals.get(list);
    const next = last === undefined ? first : last + (list.reversed ? -1 : 1);
    const ordinal = item.hasAttribute("value") ? item.value : next;
    this.ordinals.set(list, ordinal);
    if (style.listStyleType === "decimal") this.out.marker = `${ordinal}.`;
    return true;
  }

  private visitChildren(visit: Visit): void {
    const { element, style, scope, drawn } = visit;
    if (drawn.special && element.hasAttribute("hidden") && style.contentVisibility === "hidden") return;
    const [before, after] = scope.labelling || !drawn.hasPseudo ? [] : affixesOf(element);
    if (before) this.out.addText(before, element);
    for (const child of drawn.children ?? []) {
      if (this.isFull) return;
      if (child instanceof Drawn) this.visit(child, scope);
      else this.visitText(child, visit);
    }
    if (after) this.out.addText(after, element);
  }

  private visitText({ text, box }: DrawnText, visit: Visit): void {
    const { element, drawn, scope } = visit;
    if (scope.labelling) return;
    if (!box) {
      this.addText(text, true, visit);
      return;
    }
    const undrawn = box.left === 0 && box.top === 0 && box.right === 0 && box.bottom === 0;
    if (undrawn || drawn.visibility !== "visible") return;
    visit.legible ??= isLegible(element, drawn, scope.sight);
    this.addText(text, visit.legible && isInBounds(box, scope.sight), visit);
  }

  private keepsLines(visit: Visit): boolean {
    visit.keepsLines ??= visit.style.whiteSpaceCollapse !== "collapse";
    return visit.keepsLines;
  }

  private addText(whole: string, readable: boolean, visit: Visit): void {
    const text = clip(whole, this.charsLeft);
    const plain = withoutInvisible(text);
    if (readable || this.args.hidden) this.charsLeft -= whole.length;
    if (readable)
      this.out.addText(plain, visit.element, plain.includes("\n") && this.keepsLines(visit), visit.drawn.struck);
    // A single zero-width space is typography.
    if (readable && text.length - plain.length < 2) return;
    this.hidden++;
    // Invisible characters are never a screen reader's label.
    this.hiddenChars += readable ? MAX_LABEL + 1 : tidy(text).length;
    if (this.args.hidden) this.out.addInline({ name: tidy(spellInvisible(text)), states: ["hidden"] });
  }

  private visitWrapper(visit: Visit): void {
    const { element } = visit;
    if (visit.drawn.special && element.hasAttribute("aria-live") && element.ariaLive !== "off")
      this.out.nestUnder({ role: "status" }, () => this.visitChildren(visit));
    else this.visitChildren(visit);
  }

  private visitStructure(visit: Visit): void {
    const { element, role, style, own, scope } = visit;
    const content = (): void => this.visitChildren(visit);
    const lead = (name = ""): Item =>
      !CONTAINERS.has(role) && this.isClickable(visit)
        ? this.control(element, role, ["clickable"])
        : noteSource({ role, name: name || undefined }, element);

    if (role === "iframe") {
      const { clientWidth, clientHeight } = element;
      if (isShown(element, style, own) && Math.min(clientWidth, clientHeight) >= 2 * MIN_LEGIBLE_PX)
        this.out.addFrame(
          noteSource({ role, name: nameOf(element, role) || undefined }, element),
          itemOf(element).node ?? 0,
        );
    } else if (role === "img" || role === "progressbar" || role === "meter") {
      if (!isShown(element, style, own)) return;
      const item = lead(nameOf(element, role));
      const value = element.getAttribute("aria-valuenow") ?? element.getAttribute("value");
      if (role !== "img" && value) item.value = String(Number(value));
      if (item.name || item.value || item.node) this.out.addInline(item);
    } else if (role === "heading") {
      this.out.joinAfter(lead(), content);
    } else if (role === "row" && !element.querySelector("table, h1, h2, h3")) {
      scope.inRow = true;
      this.out.joinAfter(lead(), content);
    } else if (CELLS.has(role)) {
      if (scope.inRow) this.out.beginCell();
      if (this.isClickable(visit)) this.out.addInline(lead());
      content();
    } else if (CONTAINERS.has(role) || (NAMED_CONTAINERS.has(role) && nameOf(element, role))) {
      const name = isShown(element, style, own) ? nameOf(element, role) : "";
      this.out.nestUnder(lead(name), content);
    } else if (this.isClickable(visit)) {
      this.visitClickable(visit);
    } else {
      this.visitWrapper(visit);
    }
  }

  private control(element: Element, role: string, extraStates: string[] = [], box?: DOMRect): Item {
    const { name, struck } = namingOf(element, role);
    const item: Item = { node: numberOf(element, role, name, box), role, name: name || undefined };
    const whole = element === this.target || this.args.wholeValues;
    const shortfall = addStates(item, element, whole ? this.charsLeft : MAX_VALUE);
    if (whole) this.charsLeft -= item.value?.length ?? 0;
    if (shortfall && !extraStates.includes("transparent"))
      this.excerpts.push({ ...shortfall, of: { node: item.node, role, name: item.name } });
    if (struck || extraStates.length > 0)
      item.states = [...(item.states ?? []), ...(struck ? ["struck"] : []), ...extraStates];
    this.controls.push([item, element]);
    return noteSource(item, element);
  }

  /** A checkbox that is drawn by its label is still the thing to act on. */
  private visitStandIn(element: Element, role: string): void {
    if (isDrawnByLabel(element) && visibleLabels(element).length > 0) this.out.addBlock(this.control(element, role));
  }

  /** Returns the states to add, or undefined for a control that is left out. */
  private judge({ element, role, style, own }: Visit, box: DOMRect): string[] | undefined {
    const sized = isInBounds(box, own) || boxesOf(element).some((part) => isInBounds(part, own));
    if (sized && !isTransparent(own)) return [];
    // Pages lay real inputs, transparent, over drawn ones, and show a row's buttons on hover.
    const isDrawn = (part: Element): boolean => isShown(part, styleOf(part), sightWithin(part));
    const native = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
    const surface = surfaceOf(element);
    if (native && (visibleLabels(element).some(isDrawn) || (surface && isDrawn(surface)))) return [];
    if (sized && style.pointerEvents !== "none" && nameOf(element, role).length <= MAX_TRANSPARENT_NAME)
      return isDrawnByLabel(element) ? [] : ["transparent"];
    this.hidden++;
    return this.args.hidden ? ["hidden"] : undefined;
  }

  /** Walks an element's content apart from the outline. */
  private inside(visit: Visit): Line[] {
    const outer = this.out;
    this.out = new Lines();
    this.visitChildren({ ...visit, scope: { ...visit.scope, pointer: true, labelling: false, inRow: false } });
    this.out.endLine();
    const { lines } = this.out;
    this.out = outer;
    return lines;
  }

  private visitControl(visit: Visit): void {
    const { element, role, style } = visit;
    if (style.visibility !== "visible") {
      this.visitStandIn(element, role);
      return;
    }
    const box = element.getBoundingClientRect();
    const states = this.judge(visit, box);
    if (!states) return;
    const item = this.control(element, role, states, box);
    if (states.includes("transparent")) item.value = item.placeholder = item.options = undefined;
    const opaque = /^(select|canvas|video|audio|input)$/.test(element.localName) || isField(element);
    const simple =
      element.childElementCount === 0 &&
      item.name !== undefined &&
      item.name === element.textContent &&
      !visit.drawn.struck;
    const [hidden, hiddenChars] = [this.hidden, this.hiddenChars];
    const inner = opaque || simple ? [] : this.inside(visit);
    if (this.hiddenChars - hiddenChars <= MAX_LABEL) this.hidden = hidden; // a screen reader's label is in the name
    this.place(item, inner);
  }

  /** Whether an element that is no control by its markup answers a click all the same. */
  private isClickable({ drawn, element, style, own, scope, hasCursor }: Visit): boolean {
    const draggable = (drawn.special && element.getAttribute("draggable") === "true") || isHandle(drawn);
    if (!hasCursor && !hasClickListener(element) && !draggable) return false;
    if (scope.labelling || element === document.body || element === document.documentElement) return false;
    // The text of a control often passes the pointer on to it.
    if (!hasCursor && scope.pointer && element.childElementCount === 0 && style.pointerEvents === "none") return false;
    // A listener around other controls is there for their sake, and one on a backdrop closes a dialog.
    if (!hasCursor && element.querySelector(ANY_CONTROL)) return false;
    const { width, height } = element.getBoundingClientRect();
    return width * height <= 0.7 * innerWidth * innerHeight && isShown(element, style, own);
  }

  private visitClickable(visit: Visit): void {
    const { element, role } = visit;
    const item = this.control(element, role || "clickable", role ? ["clickable"] : []);
    const first = this.controls.length;
    const inner = this.inside(visit);
    const onlyControls =
      inner.length > 0 && inner.every((line) => line.items.every((part) => part.node || part.role === "img"));
    if (onlyControls && areaOf(this.controls.slice(first).map(([, control]) => control)) > areaOf([element]) / 2) {
      this.controls.splice(first - 1, 1); // a mere wrapper
      this.out.adopt(undefined, inner);
    } else {
      this.place(item, inner);
    }
  }

  /** Adds a control, with as much of its content as its name does not already say. */
  private place(item: Item, inner: Line[]): void {
    const items = inner.flatMap((line) => line.items);
    const text = items.flatMap((part) => (part.role === "img" ? [] : (part.name ?? []))).join(" ");
    const name = item.name ?? "";
    const unmarked = text.includes(STRUCK) && !name.includes(STRUCK) && !item.states?.includes("struck");
    const unsaid = text !== name && text !== "" && (unmarked || !isSaidIn(name, text));
    const long = text.length > MAX_CLICKABLE_NAME || items.some((part) => part.states);
    if (items.some((part) => part.node) || inner.some((line) => line.frame) || (unsaid && long)) {
      const repeats = ({ items: [part, more] }: Line): boolean =>
        !more && !part?.node && part?.role !== "iframe" && sameWords(part?.name ?? "", name);
      const rest = inner.filter((line) => !repeats(line));
      this.out.adopt(item, rest);
      return;
    }
    if (unsaid) item.value = item.value ? `${item.value} ${text}` : text;
    if (item.role === "link" || item.role === "clickable") this.out.addInline(item);
    else this.out.addBlock(item);
  }
}

/** An item that the cursor offers to move. A larger thing with that cursor, such as a map, holds controls of its own. */
function isHandle({ element, cursor, role }: Drawn): boolean {
  if (cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return (
    (role === "listitem" || element.querySelectorAll("*").length < 10) &&
    parent !== null &&
    styleOf(parent).cursor !== cursor
  );
}

function isSaidIn(name: string, text: string): boolean {
  const said = lettersOf(name);
  return text.split(/\s/).every((word) => said.includes(lettersOf(word)));
}

function areaOf(elements: Element[]): number {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  return boxes.reduce((sum, { width, height }) => sum + width * height, 0);
}

function isDrawnByLabel(element: Element): boolean {
  return element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
}

function namesItsField(label: HTMLLabelElement): boolean {
  const field = label.control;
  if (!field || field.hasAttribute("aria-label") || field.hasAttribute("aria-labelledby")) return false;
  if (!CONTROLS.has(roleOf(field)) || !(field.checkVisibility({ visibilityProperty: true }) || isDrawnByLabel(field)))
    return false;
  const length = tidy(label.textContent).length - (label.contains(field) ? tidy(field.textContent).length : 0);
  return length <= MAX_NAME;
}
