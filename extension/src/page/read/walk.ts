// Walks a document as it is drawn, and gathers its texts and controls into lines.

import type { CaptureArgs, Item, Line } from "../../protocol.gen";
import { boxesOf, matches, parentOf, visibleLabels } from "../dom";
import { areasOn } from "../imagemap";
import { Keeper } from "../kept/keeper";
import type { Stretches } from "../kept/stretches";
import { cast, itemOf, numberOf } from "../nodes";
import { clip, spellInvisible, tidy, withoutInvisible } from "../text";
import { clickabilityOf, hostWithin, isTwin, sizeOf } from "./clickable";
import { SIGNS } from "./excerpts";
import { affixesOf } from "./generated";
import { guessOf } from "./guess";
import { listedItems } from "./items";
import { Lines } from "./lines";
import { MAX_LABEL, nameOf, namingOf } from "./names";
import { Ordinals } from "./ordinals";
import { place } from "./place";
import { isDrawnByLabel, isPicture, namesItsField, presenceOf } from "./presence";
import { CELLS, CONTAINERS, CONTROLS, isOpener, NAMED_CONTAINERS, roleOf, words } from "./roles";
import { UNDRAWN } from "./seen";
import { isInBounds, isInline, isLegible, isShown, look, MIN_LEGIBLE_PX, sightWithin } from "./sight";
import { noteSource } from "./sources";
import { addStates, isField, MAX_VALUE } from "./states";
import { Tally } from "./tally";
import { type Child, Drawn, DrawnText, Tree } from "./tree";
import type { Scope, Visit } from "./visit";
import { isDropZone, scrollRoom } from "./zones";

/** What stands between an element and its neighbours. */
type Gap = "none" | "space" | "text" | "line";

/** Deeper than this, the walk would exhaust the stack. */
const MAX_DEPTH = 600;
const MIN_UNREAD = 3000;
/** A name that is missing, or only a sign such as ×. */
const SYMBOL = /^[^\p{L}\p{N}]{0,2}$/u;
const GUESSED = words("button link clickable img tab menuitem checkbox radio switch listitem option");
const CHOICES = words("menu menubar listbox tablist tree");
/** What is said in these is news, and their lines must stay as they are. */
const MESSAGES = words("alert status tooltip");

export class Walk {
  out = new Lines();
  readonly tally: Tally;
  readonly keeper: Keeper | undefined;
  /** How many characters will do. */
  enough = Number.POSITIVE_INFINITY;
  private readonly tree: Tree;
  private readonly ordinals = new Ordinals();

  /** The target, if there is one, is the element that was asked for, and its value is not cut short. */
  constructor(
    private readonly args: CaptureArgs,
    private readonly target: Element | undefined,
    private readonly likeLists: Set<Element>,
    kept?: Stretches,
  ) {
    this.tally = new Tally(args.maxElements);
    this.tree = new Tree(kept?.isEmpty ? undefined : kept);
    this.keeper = kept && new Keeper(kept, this.out, this.tally, this.ordinals);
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
        listsChoices: false,
        host: undefined,
        control: undefined,
      });
    this.out.endLine();
  }

  private visit(drawn: Drawn, outer: Scope): void {
    this.tally.elements++;
    if (outer.depth > MAX_DEPTH) this.tally.tooDeep++;
    if (this.tally.isFull || outer.depth > MAX_DEPTH) return;
    this.tree.reach(drawn);
    if (drawn.tag === "br") this.out.endLine();
    else if (drawn.tag === "form") this.visitForm(drawn, outer);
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
      this.tally.unreadable++;
    }
  }

  private visitElement(drawn: Drawn, outer: Scope): void {
    const { element, style, display } = drawn;
    const role = drawn.role ?? roleOf(element);
    if (drawn.tag === "area") return; // it is listed with its picture
    if (display === "none") {
      this.visitStandIn(element, role);
      return;
    }

    if (drawn.special && matches(element, SIGNS)) this.tally.signs.push(element);
    this.keeper?.watchUnsignalled(drawn);
    const inline = isInline(display);
    const [own, sight] = look(element, drawn, inline, outer.sight);
    const pointer = outer.pointer || drawn.cursor === "pointer";
    const labelling =
      outer.labelling || (drawn.tag === "label" && element instanceof HTMLLabelElement && namesItsField(element));
    const sideBySide = display.endsWith("flex") && style.flexDirection === "row";
    const hasCursor = pointer && !outer.pointer;
    const scope: Scope = {
      sight,
      depth: outer.depth + 1,
      pointer,
      labelling,
      sideBySide,
      inRow: outer.inRow,
      listsChoices: role !== "" && CHOICES.has(role),
      host: hostWithin(element, hasCursor, outer.host),
      control: outer.control,
    };
    const visit: Visit = { drawn, element, style, role, own, outer, scope, hasCursor };

    const flows = inline || display.startsWith("inline") || display.startsWith("ruby");
    const isCaption = drawn.tag === "text" && element instanceof SVGTextElement;
    const besideOthers = isCaption || (outer.sideBySide && element.childElementCount === 0);
    const gap: Gap = besideOthers ? "text" : !flows ? "line" : inline ? "none" : "space";
    this.separate(gap);
    const numbered = display === "list-item" && this.number(element, style);
    if (CONTROLS.has(role) || isOpener(element, role)) this.visitControl(visit);
    else if (role) this.visitStructure(visit);
    else if (this.isClickable(visit)) this.visitClickable(visit);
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
    const ordinal = this.ordinals.next(item);
    if (ordinal === undefined) return false;
    if (style.listStyleType === "decimal") this.out.marker = `${ordinal}.`;
    return true;
  }

  private visitChildren(visit: Visit): void {
    const { element, style, scope, drawn } = visit;
    if (drawn.special && element.hasAttribute("hidden") && style.contentVisibility === "hidden") return;
    const [before, after] = scope.labelling || !drawn.hasPseudo ? [] : affixesOf(element);
    if (before) this.out.addText(before, element);
    this.visitEach(drawn.children ?? [], visit, scope.depth === 1);
    if (after) this.out.addText(after, element);
  }

  /** Walks siblings, and keeps them in stretches. A last few are left to their parent's stretch, unless toEnd is set. */
  private visitEach(children: Child[], visit: Visit, toEnd: boolean): void {
    // What is gathered apart is worked over afterwards, so only the outline's own lines are kept.
    const keeper = this.keeper?.out === this.out ? this.keeper : undefined;
    const [only, second] = children;
    let draft = second || !(only instanceof DrawnText) ? keeper?.begin(visit, children, 0) : undefined;
    const last = toEnd ? children.findLastIndex((child) => child instanceof Drawn) : -1;
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Child;
      if (this.tally.isFull) return;
      if (child instanceof DrawnText) {
        this.visitText(child, visit);
        continue;
      }
      if (child instanceof Drawn) {
        this.visit(child, visit.scope);
        if (keeper && this.out.size > this.enough) this.stopIfLong();
        if (draft && i !== last && !keeper?.isRipe(draft)) continue;
        keeper?.end(draft, i + 1);
      } else {
        keeper?.end(draft, i);
        if (!keeper?.replay(child, visit)) this.visitEach(this.tree.open(child, visit.drawn), visit, true);
      }
      draft = keeper?.begin(visit, children, i + 1);
    }
  }

  /** Reading the rest apart is worth it only if that is most of a long page. */
  private stopIfLong(): void {
    if (!this.out.isAtRest) return;
    this.enough = Number.POSITIVE_INFINITY;
    const all = document.getElementsByTagName("*").length;
    const left = all - this.tally.elements;
    if (left > Math.max(MIN_UNREAD, all / 2)) this.tally.unread = Math.floor((100 * left) / all);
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
    this.keeper?.noteBox(box);
    visit.legible ??= isLegible(element, drawn, scope.sight);
    this.addText(text, visit.legible && isInBounds(box, scope.sight), visit);
  }

  private keepsLines(visit: Visit): boolean {
    visit.keepsLines ??= visit.style.whiteSpaceCollapse !== "collapse";
    return visit.keepsLines;
  }

  private addText(whole: string, readable: boolean, visit: Visit): void {
    const text = clip(whole, this.tally.charsLeft);
    const plain = withoutInvisible(text);
    if (readable || this.args.hidden) this.tally.chars += whole.length;
    if (readable)
      this.out.addText(plain, visit.element, plain.includes("\n") && this.keepsLines(visit), visit.drawn.struck);
    // A single zero-width space is typography.
    if (readable && text.length - plain.length < 2) return;
    this.tally.hidden++;
    // Invisible characters are never a screen reader's label.
    this.tally.hiddenChars += readable ? MAX_LABEL + 1 : tidy(text).length;
    if (this.args.hidden) this.out.addInline({ name: tidy(spellInvisible(text)), states: ["hidden"] });
  }

  private visitWrapper(visit: Visit): void {
    const { element, drawn } = visit;
    const live = drawn.special && element.hasAttribute("aria-live") && element.ariaLive !== "off";
    const lead = live ? { role: "status" } : this.zone(visit);
    if (lead) this.out.nestUnder(lead, () => this.visitChildren(visit));
    else if (drawn.tag === "svg" && element.textContent.trim() === "") this.visitDrawing(visit);
    else this.visitChildren(visit);
  }

  /** A ref for a box that scrolls or takes drops. */
  private zone({ drawn, element, role, style, own, outer }: Visit): Item | undefined {
    const scrolls = scrollRoom(drawn);
    const drops = !outer.control && isDropZone(drawn, this.likeLists);
    if ((!scrolls && !drops) || MESSAGES.has(role) || !isShown(element, style, own)) return undefined;
    const item = this.control(element, role || cast(element, "group"), drops ? ["drop zone"] : []);
    item.scrolls = scrolls;
    return item;
  }

  /** A drawing without words is a picture, unless it has parts to press. */
  private visitDrawing(visit: Visit): void {
    const { length } = this.tally.controls;
    this.visitChildren(visit);
    const { element, style, own } = visit;
    if (this.tally.controls.length === length && isPicture(visit) && isShown(element, style, own))
      this.out.addInline(this.control(element, cast(element, "img"), ["visual:screenshot"]));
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
      let item = lead(nameOf(element, role));
      if (role === "img" && !item.name && !item.node && isPicture(visit))
        item = this.control(element, role, ["visual:screenshot"]);
      const value = element.getAttribute("aria-valuenow") ?? element.getAttribute("value");
      if (role !== "img" && value) item.value = String(Number(value));
      if (item.name || item.value || item.node) this.out.addInline(item);
      for (const area of areasOn(element))
        if (roleOf(area) && boxesOf(area).length > 0) this.out.addInline(this.control(area, "link"));
    } else if (role === "heading") {
      this.out.joinAfter(lead(), content);
    } else if (role === "row" && !element.querySelector("table, h1, h2, h3, legend")) {
      scope.inRow = true;
      this.out.joinAfter(lead(), content);
    } else if (CELLS.has(role)) {
      if (scope.inRow) this.out.beginCell();
      if (this.isClickable(visit)) this.out.addInline(lead());
      content();
    } else if (CONTAINERS.has(role) || (NAMED_CONTAINERS.has(role) && nameOf(element, role))) {
      const name = isShown(element, style, own) ? nameOf(element, role) : "";
      this.out.nestUnder(this.zone(visit) ?? lead(name), content);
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
    const shortfall = addStates(item, element, whole ? this.tally.charsLeft : MAX_VALUE);
    if (whole) this.tally.chars += item.value?.length ?? 0;
    if (shortfall && !extraStates.includes("transparent"))
      this.tally.excerpts.push({ ...shortfall, of: { node: item.node, role, name: item.name } });
    if (struck || extraStates.length > 0)
      item.states = [...(item.states ?? []), ...(struck ? ["struck"] : []), ...extraStates];
    if (SYMBOL.test(name) && !item.placeholder && GUESSED.has(role)) item.guess = guessOf(element);
    this.tally.controls.push([item, element]);
    return noteSource(item, element);
  }

  /** A checkbox that is drawn by its label is still the thing to act on. */
  private visitStandIn(element: Element, role: string): void {
    if (isDrawnByLabel(element) && visibleLabels(element).length > 0) this.out.addBlock(this.control(element, role));
  }

  /** Walks an element's content apart from the outline. */
  private inside(visit: Visit, host: Scope["host"]): Line[] {
    const outer = this.out;
    this.out = new Lines();
    const control = visit.role === "listbox" ? undefined : visit.element;
    this.visitChildren({
      ...visit,
      scope: { ...visit.scope, pointer: true, labelling: false, inRow: false, host, control },
    });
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
    const { control } = visit.outer;
    if (control && role === "button" && CONTROLS.has(roleOf(control)) && isTwin(element, role, control)) {
      this.visitChildren(visit);
      return;
    }
    const box = element.getBoundingClientRect();
    this.keeper?.noteBox(box);
    const presence = presenceOf(visit, box);
    if (presence === "hidden") this.tally.hidden++;
    if (presence === "hidden" && !this.args.hidden) return;
    const item = this.control(element, role, presence === "shown" ? [] : [presence], box);
    if (presence === "transparent") item.value = item.placeholder = item.options = undefined;
    const opaque = /^(select|canvas|video|audio|input)$/.test(element.localName) || isField(element);
    const simple =
      element.childElementCount === 0 &&
      item.name !== undefined &&
      item.name === element.textContent &&
      !visit.drawn.struck;
    const [hidden, hiddenChars] = [this.tally.hidden, this.tally.hiddenChars];
    const inner = opaque || simple ? [] : this.inside(visit, undefined);
    if (role === "listbox") item.scrolls = scrollRoom(visit.drawn);
    if (this.tally.hiddenChars - hiddenChars <= MAX_LABEL) this.tally.hidden = hidden; // a screen reader's label is in the name
    place(this.out, item, inner);
  }

  private isClickable(visit: Visit): boolean {
    const { element, outer } = visit;
    const kind = clickabilityOf(visit);
    if (kind === "item") listedItems.add(element);
    return kind !== undefined && !(kind === "own" && outer.control && isTwin(element, "", outer.control));
  }

  private visitClickable(visit: Visit): void {
    const { element, role, scope } = visit;
    const item = this.control(element, role || cast(element, "clickable"), role ? ["clickable"] : []);
    const first = this.tally.controls.length;
    // The parts of an item are its own, unless they are a further list.
    const isLeaf = listedItems.has(element) && !element.querySelector("li, [role=listitem]");
    const inner = this.inside(visit, isLeaf ? undefined : scope.host);
    const parts = this.tally.controls.slice(first).map(([, control]) => control);
    const onlyControls =
      inner.length > 0 && inner.every((line) => line.items.every((part) => part.node || part.role === "img"));
    const isList = parts.some((part) => listedItems.has(part)) && !listedItems.has(element);
    const isTrack = parts.length === 1 && roleOf(parts[0] as Element) === "slider";
    if (
      onlyControls &&
      (isList || isTrack || parts.reduce((sum, part) => sum + sizeOf(part), 0) > sizeOf(element) / 2)
    ) {
      this.tally.controls.splice(first - 1, 1); // a mere wrapper
      this.out.adopt(this.zone(visit), inner);
    } else {
      item.scrolls = scrollRoom(visit.drawn);
      if (!listedItems.has(element) && !element.hasAttribute("draggable") && isDropZone(visit.drawn, this.likeLists))
        item.states = [...(item.states ?? []), "drop zone"];
      place(this.out, item, inner);
    }
  }
}
