// Finds the secrets that a page shows under a label: in a cell, a definition, a sentence, or the line after an announcement.

import { matches, shadowOf } from "../dom";
import { cardsIn } from "./cards";
import { closest, labelsAt, type Place } from "./context";
import { fits, isLabelledSecret, kindOf, mentionsSecret } from "./labels";
import { RecoveryCodes } from "./recovery";
import { toldIn } from "./sentences";

const MAX_TEXT = 5000;
const MAX_WORD = 500;
const UNREAD = /^(script|style|noscript|textarea)$/;
const MAX_PIECES = 20;
const INLINE = /^(span|b|i|u|em|strong|mark|code|font|small)$/;
/** A part of a key, and not a word such as "Copy" or the mark that ends a sentence. */
const PIECE = /^(?!\p{Lu}?\p{Ll}+$)[\w+/=.~-]*[\w=]$/u;
/** One word that is not a plain one, or groups of characters. */
const MAY_BE_SECRET = /^(?=\S*[\d!#$%^&*+@]|\S{16})\S{6,}$|^(\w{4,6} ){3,}\w{2,6}$/;
/** Where a page keeps the whole of a value that it shows a part of. */
export const COPIES = ["title", "data-clipboard-text", "data-clipboard", "data-copy", "data-copy-text", "data-value"];
const HAS_COPY = `${COPIES.map((name) => `[${name}]`).join()}, clipboard-copy[value], button[value]`;

type Field = HTMLInputElement | HTMLTextAreaElement;
type Root = Document | DocumentFragment;

export interface Findings {
  secrets: string[];
  /** Each field with the texts around it. Its value can change unseen, so it is judged at every use. */
  fields: Map<Field, () => string[]>;
}

const isTelling = (piece: string): boolean => piece.length >= 6 && !/^[a-z_-]+$/.test(piece);

/** Whether one text follows another without a space, and with only the ends of inline elements between them. */
function touches(text: Text, next: Text): boolean {
  const isInline = (node: Node | null): node is Element => node instanceof Element && INLINE.test(node.localName);
  let [before, after]: [Node, Node] = [text, next];
  while (!before.nextSibling && isInline(before.parentNode)) before = before.parentNode;
  while (!after.previousSibling && isInline(after.parentNode)) after = after.parentNode;
  return before.nextSibling === after && !/\s$/.test(text.data);
}

export class Search implements Findings {
  readonly secrets: string[] = [];
  readonly fields: Findings["fields"] = new Map();
  readonly roots = new Set<Root>();
  private readonly texts: Text[] = [];
  /** They are judged last, since a label may come after its value. */
  private readonly candidates: { value: string; parts: string[]; place: Place }[] = [];
  private readonly recoveryCodes = new RecoveryCodes();
  private lastField: Field | undefined;
  private unread: Node | undefined;
  /** The latest texts, if they are groups of four digits, as a drawn card has them. */
  private groups: string[] = [];

  /** Reads whole roots. */
  ofRoots(roots: Root[]): this {
    for (const root of roots) if (!this.roots.has(root)) this.visit(root);
    return this.judge();
  }

  /** Reads a part of a document. The nodes before and after it count only as what its values may be labelled by. */
  ofPart(before: Node[], part: Node[], after: Node[]): this {
    for (const nodes of [before, part, after]) {
      const [{ length }, fields] = [this.candidates, [...this.fields.keys()]];
      for (const node of nodes) this.take(node, node instanceof Element && matches(node, HAS_COPY));
      if (nodes === part) continue;
      this.candidates.length = length;
      for (const field of [...this.fields.keys()].slice(fields.length)) this.fields.delete(field);
    }
    return this.judge();
  }

  /** Whether what it has read has no secret, and can bear on no value that lies further off. */
  get isOrdinary(): boolean {
    const texts = this.texts.map(({ data }) => data.trim());
    const hasLabel = this.hasCodes || mentionsSecret(texts.join(" ")) || texts.some(kindOf);
    return this.secrets.length === 0 && this.roots.size === 0 && !hasLabel;
  }

  /** Whether it has come across a list of codes, which may go on for any length. */
  get hasCodes(): boolean {
    return this.recoveryCodes.wasLabelled;
  }

  get size(): number {
    return this.texts.length;
  }

  private judge(): this {
    for (const { value, parts, place } of this.candidates) {
      if (!labelsAt(place).some((label) => isLabelledSecret(value, label))) continue;
      const rest = this.restOfWord(place);
      this.secrets.push(
        value,
        ...parts,
        ...rest.filter(isTelling),
        ...(rest.length > 0 ? [value + rest.join("")] : []),
      );
    }
    return this;
  }

  /** The texts that go on with a value, where a page has set its parts in elements of their own. */
  private restOfWord({ node, index }: Place): string[] {
    const rest: string[] = [];
    for (
      let [last, next] = [node, this.texts[index + 1]];
      next;
      [last, next] = [next, this.texts[index + 1 + rest.length]]
    ) {
      const piece = next.data.trimEnd();
      if (!(last instanceof Text) || !touches(last, next) || !PIECE.test(piece) || rest.length === MAX_PIECES) break;
      rest.push(piece);
    }
    return rest;
  }

  private visit(root: Root): void {
    this.roots.add(root);
    const withCopies = new Set<Node>(root.querySelectorAll(HAS_COPY));
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) this.take(node, withCopies.has(node));
  }

  private take(node: Node, hasCopies: boolean): void {
    if (node instanceof Text) {
      if (!this.unread || node.parentNode !== this.unread) this.read(node);
      return;
    }
    const element = node as Element;
    const { localName: tag } = element;
    if (UNREAD.test(tag)) this.unread = node;
    if (tag === "input" || tag === "textarea") this.noteField(node as Field);
    else if (hasCopies) this.noteCopies(element);
    // Asking every element for a closed root would cost more than all the rest.
    const shadow = typeof tag === "string" && tag.includes("-") ? shadowOf(element) : element.shadowRoot;
    const inner = tag === "template" ? (element as HTMLTemplateElement).content : shadow;
    if (inner instanceof DocumentFragment && !this.roots.has(inner)) this.visit(inner);
  }

  private placeOf(node: Node): Place {
    return { node, texts: this.texts, index: this.texts.length };
  }

  private consider(value: string, node: Node, parts: string[] = []): void {
    if (!MAY_BE_SECRET.test(value) || !(fits("password", value) || fits("token", value))) return;
    // The text of a link is the name of what it leads to.
    if (!closest(node, "a[href]:not([href^='#'], [href^='javascript:'])"))
      this.candidates.push({ value, parts, place: this.placeOf(node) });
  }

  private noteField(field: Field): void {
    const [place, before] = [this.placeOf(field), this.lastField];
    this.lastField = field;
    if (field instanceof HTMLTextAreaElement)
      this.secrets.push(...this.recoveryCodes.read(field.value.slice(0, MAX_TEXT)));
    this.fields.set(field, () => {
      // A form for variables has the name in one field, and the value in the next.
      const isPair = before && /^[\w.-]+$/.test(before.value) && /[_A-Z]./.test(before.value.slice(1));
      return isPair && kindOf(before.value) ? [before.value] : labelsAt(place);
    });
  }

  private noteCopies(element: Element): void {
    for (const name of [...COPIES, "value"]) {
      const value = Element.prototype.getAttribute.call(element, name);
      if (value && fits("key", value)) this.consider(value, element);
    }
  }

  private read(node: Text): void {
    const { data } = node;
    const text = data.length > MAX_TEXT ? "" : data.trim();
    if (text === "") return;
    this.secrets.push(...this.recoveryCodes.read(text));
    if (/\d{4}/.test(text)) this.readCards(text, node);
    else if (this.groups.length > 0) this.groups = [];
    if (text.length >= 9) this.secrets.push(...toldIn(text));
    this.readPieces(node);
    if (text.length >= 6) this.consider(text.replace(/^[:：]\s*/, ""), node);
    this.texts.push(node);
  }

  private readCards(text: string, node: Text): void {
    this.groups = /^\d{4}$/.test(text) ? [...this.groups.slice(-3), text] : [];
    const label = (): string => labelsAt(this.placeOf(node))[0] ?? "";
    const drawn = this.groups.length === 4 ? cardsIn(this.groups.join(" "), label) : [];
    this.secrets.push(...cardsIn(text, label), ...drawn, ...drawn.map((number) => number.replaceAll(" ", "")));
  }

  /** A page may set a key's prefix or its groups apart. Markup then has each piece by itself. */
  private readPieces(node: Text): void {
    const parent = node.parentNode;
    const box = node.previousSibling
      ? null
      : node.nextSibling
        ? parent
        : parent?.previousSibling
          ? null
          : parent?.parentNode;
    if (!(box instanceof HTMLElement) || !/^(code|samp|kbd|tt)$/.test(box.localName) || box.childElementCount === 0)
      return;
    const whole = box.textContent.trim();
    const pieces = Array.from(box.childNodes, (piece) => piece.textContent?.trim() ?? "");
    const parts = pieces.filter(isTelling);
    if (whole.length <= MAX_WORD && fits("key", whole)) this.consider(whole, node, parts);
  }
}
