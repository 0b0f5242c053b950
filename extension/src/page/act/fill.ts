// Puts text into a field or an editor, and reads it back.

import type { Field, FieldKind, FillArgs, Filled, Verdict } from "../../protocol.gen";
import { focusedElement, lineage } from "../dom";
import { drawnText } from "../editors";
import { noteTypedIn } from "../handover";
import { noteTyping } from "../masking/found";
import { itemOf, locate, pinOf } from "../nodes";
import { Stopped } from "../obstacle";
import { isTextInput, shownValue } from "../read/states";
import { isSensitive, markSensitive } from "../sensitive";
import { withoutSpaces } from "../text";
import { checkUncovered } from "./aim";
import { pasteCode, wholeCode } from "./code";
import { compare } from "./compare";
import { isDateOrTime, splitDateOf } from "./date";
import { describe } from "./describe";
import { FollowedField } from "./field";
import { checkFormat, checkWritable, fieldOf, focusedField, kindOf, terminalAround } from "./fillable";
import { checkUsable, hasFocus, takeFocus } from "./focus";
import { leadingMark, structureOf, withoutPairedMarks } from "./markup";
import { pasteRich, richText, selectForGood, selectRichPart } from "./rich";
import { sliderOf } from "./slider";
import { announceChange, Strokes } from "./strokes";
import { arm } from "./witness";

/** The longest texts that go in key by key: over a field's text or after it, and at the caret. */
const FILLED_BY_KEYS = 40;
const TYPED_BY_KEYS = 200;
const ON_KEYS = /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]*$/u;

let hearsKeys = false;
let filling: Filling | undefined;

/** The extension tells us that the document has a listener for keys: a script cannot see them. */
export function noteKeyListener(): void {
  hearsKeys = true;
}

function occurrences(text: string, part: string): number {
  return withoutSpaces(text).split(withoutSpaces(part)).length - 1;
}

function selectInputPart(input: HTMLInputElement, from: number, to: number): void {
  if (input.selectionStart !== null) {
    input.setSelectionRange(from, to);
    return;
  }
  // Email and number inputs refuse to be given a range.
  input.select();
  getSelection()?.modify("move", "backward", "documentboundary");
  for (let i = 0; i < to; i++) getSelection()?.modify(i < from ? "move" : "extend", "forward", "character");
}

class Filling {
  readonly kind: FieldKind;
  readonly keys: number;
  private readonly field: FollowedField;
  /** The boxes after the field, each with what it held. */
  private readonly boxes: Map<HTMLInputElement, string>;
  /** What the field held. Of a code editor, that is only what it drew until [Filling.readWhole] is called. */
  private before: string;
  /** Where the caret was, in a field that tells. */
  private caret: [number, number] | undefined;
  /** Where the part to replace begins. The daemon says, since the same text may also be inside a secret. */
  partAt = 0;
  private shownBefore = 0;
  private pasted = false;
  /** The editor's structure at first, where the text has marks that it may take for formatting. */
  private readonly structure: string | undefined;
  private strokes: Strokes | undefined;

  constructor(
    element: Element,
    private readonly args: FillArgs,
  ) {
    this.kind = kindOf(element);
    this.field = new FollowedField(element);
    this.boxes = new Map(this.field.nextBoxes().map((box) => [box, box.value]));
    this.before = this.visibleText();
    this.keys = this.countKeys(element);
    const hasMarks = leadingMark(args.text) === args.text || withoutPairedMarks(args.text) !== args.text;
    if (this.kind === "rich" && args.place === "caret" && hasMarks) this.structure = structureOf(element);
  }

  private countKeys(element: Element): number {
    const { text, place } = this.args;
    const chars = [...text];
    // Boxes that take no more than their share hand the focus on, key by key.
    const overflows = element instanceof HTMLInputElement && element.maxLength > 0 && chars.length > element.maxLength;
    if (ON_KEYS.test(text) && (this.kind === "keys" || (overflows && this.boxes.size > 0))) return chars.length;
    // A page would repeat the beginnings of a secret, and only the whole is masked.
    if (isSensitive(element)) return 0;
    if (place !== "caret" && (!hearsKeys || place === "part" || this.kind === "code")) return 0;
    if (ON_KEYS.test(text) && chars.length <= (place === "caret" ? TYPED_BY_KEYS : FILLED_BY_KEYS)) return chars.length;
    return ON_KEYS.test(chars.at(-1) ?? "") ? 1 : 0;
  }

  private visibleText(): string {
    const field = this.field.element;
    if (this.kind === "code") return drawnText(field);
    return isTextInput(field) ? field.value : this.kind === "rich" ? richText(field) : "";
  }

  /** How often the text is drawn around the field. */
  private timesShown(): number {
    const around = [...lineage(this.field.element).take(3)].at(-1);
    return occurrences(around?.textContent ?? "", this.args.text);
  }

  /** A paragraph or a picture is something to delete, too. */
  get isBlank(): boolean {
    const field = this.field.element;
    const filled = this.kind === "rich" && field.querySelector("img[src], video, hr, table, :scope > * ~ p") !== null;
    return this.kind === "keys" || (this.before === "" && !filled);
  }

  readWhole(): string {
    const whole = this.kind === "code" ? wholeCode(this.field.element) : this.visibleText();
    if (whole === undefined) throw new Stopped("target_not_fillable", "does not tell its whole text");
    this.before = whole;
    return whole;
  }

  /** The part of the old text that the new one replaces. */
  private get span(): [number, number] {
    const { place, old = "" } = this.args;
    const [start, end] = [this.partAt, this.before.length];
    if (place === "part") return [start, start + old.length];
    return this.caret ?? [place === "all" ? 0 : end, end];
  }

  private get expected(): string {
    const [start, end] = this.span;
    return this.before.slice(0, start) + this.args.text + this.before.slice(end);
  }

  private select(place = this.args.place): void {
    const field = this.field.element;
    if (place === "part")
      (isTextInput(field) ? selectInputPart : selectRichPart)(field as HTMLInputElement, ...this.span);
    else if (isTextInput(field)) field.select();
    else getSelection()?.selectAllChildren(field);
    if (place === "end") getSelection()?.modify("move", "forward", "documentboundary");
  }

  async write(): Promise<boolean> {
    const { text, place } = this.args;
    if (this.kind === "rich") await selectForGood(this.field.element, () => this.select());
    const field = this.field.element;
    if (!hasFocus(field)) throw new Stopped("target_not_focusable", "lost the focus");
    if (this.kind === "code") this.pasted = await this.writeCode(field);
    // A paste would take the formatting of what comes before the part.
    else if (this.kind === "rich")
      this.pasted = text !== "" && (place !== "part" || text.includes("\n")) && pasteRich(field, text);
    else if (field instanceof HTMLInputElement) {
      field.value = text;
      field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
      field.dispatchEvent(new Event("change", { bubbles: true }));
      return true;
    }
    return this.pasted;
  }

  /** A part that is not drawn cannot be selected, so the whole text is pasted with that part changed. */
  private async writeCode(editor: Element): Promise<boolean> {
    const { text, place } = this.args;
    if (place === "end") this.before = wholeCode(editor) ?? this.before;
    if (place !== "part") return pasteCode(editor, text, place === "end");
    if (wholeCode(editor) !== this.before) throw new Stopped("target_not_fillable", "changed while it was being read");
    const pasted = await pasteCode(editor, this.expected, false);
    if (!pasted && this.expected !== text)
      throw new Stopped("target_not_fillable", "takes no paste, so a part of it cannot be replaced");
    return pasted;
  }

  /** Takes the first key. Only now is the text selected, since a page may move the caret after the focus. */
  admit(first: Event): boolean {
    const { text, place } = this.args;
    const field = this.field.element;
    if (
      !this.pasted &&
      (!this.isInPlace() || (place === "part" && this.kind !== "code" && this.visibleText() !== this.before))
    )
      return false;
    if (this.kind === "typed" && isTextInput(field)) {
      this.before = field.value;
      if (place === "caret" && field.selectionStart !== null)
        this.caret = [field.selectionStart, field.selectionEnd ?? 0];
    }
    if (place !== "caret" && !this.pasted && (this.kind === "typed" || this.kind === "rich")) this.select();
    if (this.keys > 0) this.shownBefore = this.timesShown();
    const count = this.pasted ? 1 : Math.max(1, this.keys + (this.keys < [...text].length ? 1 : 0));
    this.strokes = new Strokes(first, count, { isInPlace: () => this.isInPlace(), finish: () => this.finish() });
    return true;
  }

  private isInPlace(): boolean {
    const [field, focused] = [this.field.element, focusedElement()];
    // A field that the page has drawn anew has lost the focus to nothing else.
    if (field.isConnected && focused === document.body && field !== focused && this.field.wasReplaced) {
      (field as HTMLElement).focus();
      this.select("end");
    }
    const box = this.field.nextBoxes().find((next) => next === focused);
    if (box) this.share(box);
    return box !== undefined || hasFocus(field);
  }

  /** A box that has a part of a secret is as secret as the first. */
  private share(box: HTMLInputElement): void {
    if (isSensitive(this.field.element)) markSensitive(box);
    noteTypedIn(box);
  }

  private finish(): void {
    const focused = focusedElement();
    if (this.kind !== "typed" || this.args.place === "caret" || !focused || !isTextInput(focused)) return;
    const before = focused === this.field.element ? this.before : this.boxes.get(focused as HTMLInputElement);
    if (before !== undefined && before !== focused.value) announceChange(focused);
  }

  stop(): void {
    this.strokes?.stop();
  }

  read(): Filled {
    this.stop();
    if (this.structure !== undefined) this.field.followCaret();
    const field = this.field.element;
    const isWhole = this.kind === "code" && this.args.place !== "caret" && field.isConnected;
    const held = (isWhole ? wholeCode(field) : undefined) ?? this.visibleText();
    let [verdict, value] = [this.judge(field, held), held];
    const spread = verdict === "different" ? this.spreadText(field) : undefined;
    if (spread !== undefined)
      [verdict, value] = [compare(this.args.text, spread) === "different" ? verdict : "spread", spread];
    return { verdict, value: shownValue(field, value), item: itemOf(field), gone: !field.isConnected };
  }

  private judge(field: Element, held: string): Verdict {
    const { text, place } = this.args;
    const drawnByPage = (): boolean => this.keys > 0 && this.timesShown() > this.shownBefore;
    if (this.kind === "keys") {
      const taken = this.strokes?.arrived && (terminalAround(field) || this.strokes.wereHandled || drawnByPage());
      return taken || text === "" ? "consumed" : "unreadable";
    }
    if (held === "" && this.before === "" && this.strokes?.wereHandled && drawnByPage()) return "consumed";
    if (place === "caret" && !this.caret) {
      // Where the caret was is not known, and an editor may close a bracket.
      const arrived = held !== this.before && withoutSpaces(held).includes(withoutSpaces(text));
      if (arrived || text.trim() === "") return "exact";
      return this.wasFormatted(field, held) ? "formatted" : "different";
    }
    const expected = this.kind === "rich" ? this.expected.replaceAll("\u00a0", " ") : this.expected;
    // A rich editor may begin a new paragraph for what is added.
    if (place === "end" && this.kind === "rich" && held === `${this.before}\n${text}`) return "exact";
    const likeness = compare(expected, held);
    const isLiteral = this.kind === "code" || field.matches("input[type=password]");
    return isLiteral && likeness === "reformatted" && held !== expected.replace(/\n+$/, "") ? "different" : likeness;
  }

  private wasFormatted(editor: Element, held: string): boolean {
    const { text } = this.args;
    if (this.structure === undefined || !editor.isConnected) return false;
    if (!this.field.wasReplaced && structureOf(editor) === this.structure) return false;
    const words = withoutPairedMarks(text);
    return leadingMark(text) === text || occurrences(held, words) > occurrences(this.before, words);
  }

  /** What a row of boxes holds, if the page has spread a text over it: a character to each, or as many as each takes. */
  private spreadText(field: Element): string | undefined {
    if (!(field instanceof HTMLInputElement)) return undefined;
    const row = [field, ...this.field.nextBoxes()].filter((box) => box.value !== "");
    const single = row.every((box) => [...box.value].length === 1);
    const changed = row.slice(1).some((box) => box.value !== this.boxes.get(box));
    const isSpread = single
      ? changed || row.length >= 4
      : changed && row.every((box) => box.value.length === box.maxLength);
    if (!isSpread || row[0] !== field) return undefined;
    for (const box of row) this.share(box);
    return row.map((box) => box.value).join("");
  }
}

function current(): Filling {
  if (!filling) throw new Stopped("document_gone", "the page changed");
  return filling;
}

function checkPlace(field: Element, { text, place, secret }: FillArgs): void {
  const kind = kindOf(field);
  const refuse = (message: string): never => {
    throw new Stopped("target_not_fillable", message);
  };
  if (kind === "keys" && !ON_KEYS.test(text))
    refuse("takes keys, where a newline or a tab would be a command: use `bsk press` for those");
  if (kind === "value" && place === "caret") refuse("the focus is in a field that has no caret: use `bsk fill`");
  if (place === "part" && (kind === "keys" || kind === "value")) refuse("holds no text to replace a part of");
  // Whether a text is found would tell what the field holds.
  if (place === "part" && isSensitive(field)) throw new Stopped("value_masked", "holds a masked value");
  if (kind === "value" || place === "all") checkFormat(field, text);
  // The keys after a mark would come while the editor is still making the block for them.
  if (kind === "rich" && place === "caret" && !secret && !isSensitive(field) && (leadingMark(text) ?? text) !== text)
    throw new Stopped("leading_mark", "may take the start of the text for formatting");
}

/** The daemon sets these in another way. */
function checkSimple(target: Element, text: string): void {
  const isOneField = isTextInput(target) || (target as HTMLElement).isContentEditable;
  if ((!isOneField || isDateOrTime(text)) && splitDateOf(target))
    throw new Stopped("split_date", "is split into parts");
  const slider = isOneField ? undefined : sliderOf(target);
  if (slider && (slider === target || !target.querySelector("input:not([type=hidden])")))
    throw new Stopped("drawn_slider", "is a slider");
}

function namedField(args: FillArgs): Element {
  const target = locate(args);
  if (args.place === "all") checkSimple(target, args.text);
  const field = fieldOf(target);
  if (
    args.place === "all" &&
    pinOf(args, target)?.item.role === "text" &&
    field.contains(target) &&
    field.textContent !== target.textContent
  )
    throw new Stopped("target_not_fillable", "is only a part of an editor: name the editor, and use --replace");
  return field;
}

export function beginFill(args: FillArgs): Field {
  const atCaret = args.place === "caret";
  const field = atCaret ? focusedField() : namedField(args);
  checkWritable(field);
  checkUsable(field);
  checkPlace(field, args);
  if (!atCaret) checkUncovered(terminalAround(field) ?? field);
  if (args.secret) markSensitive(field);
  noteTyping(args.text, isSensitive(field));
  takeFocus(field);

  filling?.stop();
  const begun = new Filling(field, kindOf(field) === "value" ? { ...args, place: "all" } : args);
  filling = begun;
  const { kind, keys, isBlank } = begun;
  const keystrokes = {
    first: "keydown",
    rest: ["keypress", "beforeinput", "keyup"],
    isRight: (first: Event) => begun.admit(first),
  };
  arm(kind === "value" ? undefined : keystrokes, field);
  const singleLine = field instanceof HTMLInputElement;
  return { element: describe(field), kind, sensitive: isSensitive(field), singleLine, blank: isBlank, keys };
}

export function heldText(): string {
  return current().readWhole();
}

export function choosePart(start: number): Record<string, never> {
  current().partAt = start;
  return {};
}

export function writeValue(): Promise<boolean> {
  return current().write();
}

export function readBack(): Filled {
  return current().read();
}
