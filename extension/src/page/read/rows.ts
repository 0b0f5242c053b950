// Which row a control belongs to. That tells three Delete buttons apart, and shows when a list
// has reused a button for another record.

import { childrenOf, isWithin, matches, parentOf } from "../dom";
import { consult } from "../kept/watches";
import { remembered } from "../memo";
import { clip, tidy } from "../text";
import { isSeen } from "./seen";

interface Mark {
  node: Text;
  text: string;
}

const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article]";
/** These have no name, and are known again by their own texts. */
const TABLE_ROWS = "tr, [role=row]";
const NOT_ROWS = "td, th, [role=cell], [role=gridcell], body, html";
const NO_MARKS =
  "button, select, textarea, script, style, time, relative-time, ul, ol, table, [role=button], [role=menu], [contenteditable]";
const MAX_LEVELS = 8;
const MAX_MARKS = 6;
const MAX_MARK_LENGTH = 60;
const MAX_CONTEXT = 80;
/** How far into a row its marks, and into a neighbour a control's twin, are looked for. */
const MAX_NODES = 300;
const MAX_TWINS = 20;
const LONG_LIST = 100;
const MAX_SEARCHES = 60;

/** What a control looks like, for finding its like in the next row. */
const looksOf = remembered((control: Element): string => {
  const attributes = ["aria-label", "type", ...(control.localName === "input" ? ["name"] : [])];
  return JSON.stringify([control.textContent, ...attributes.map((name) => control.getAttribute(name))]);
});

function depthIn(element: Element, control: Element): number {
  let depth = 0;
  for (let above: Element | null = control; above && above !== element; above = above.parentElement) depth++;
  return depth;
}

/** How deep in an element its controls lie, by their tag and their looks. */
const controlsIn = remembered((element: Element) =>
  remembered((tag: string): Map<string, number[]> => {
    const twins = Map.groupBy(Iterator.from(element.getElementsByTagName(tag)).take(MAX_TWINS), looksOf);
    return new Map(twins.entries().map(([looks, alike]) => [looks, alike.map((twin) => depthIn(element, twin))]));
  }),
);

/** True for a row by its markup. For a plain element, its neighbours that look like it. */
const twinsOf = remembered((element: Element): true | Element[] => {
  if (matches(element, ROWS)) return true;
  if (matches(element, NOT_ROWS)) return [];
  return [element.previousElementSibling, element.nextElementSibling].filter(
    (other): other is Element => other?.localName === element.localName && other.classList[0] === element.classList[0],
  );
});

/** Whether an element is a row, or one of several that hold the same control. */
function isRowLike(element: Element, control: Element): boolean {
  // A component's control is in its shadow root, as is that of the next one.
  const holdsIt = (other: Element): boolean => {
    if (element.getRootNode() !== control.getRootNode()) return true;
    const depths = controlsIn(other)(control.localName).get(looksOf(control));
    // A neighbour that has the control in another place, and no text of its own, is only another part of the page.
    return (
      depths !== undefined &&
      (depths.includes(depthIn(element, control)) || other.textContent.trim() !== control.textContent.trim())
    );
  };
  const twins = twinsOf(element);
  return twins === true || twins.some(holdsIt);
}

/** The first texts of a row, without those of its buttons. They are found as they are asked for. */
class Marks {
  private readonly found: Mark[] = [];
  private readonly pending: Node[];
  private seen = 0;

  constructor(
    row: Element,
    private readonly counts: (text: Text) => boolean,
  ) {
    this.pending = childrenOf(row, MAX_NODES).reverse();
  }

  at(index: number): Mark | undefined {
    const { found, pending } = this;
    while (index >= found.length && index < MAX_MARKS && pending.length > 0 && this.seen++ < MAX_NODES) {
      const node = pending.pop();
      if (node instanceof Text) {
        const text = /[\p{L}\p{N}]/u.test(node.data) && this.counts(node) ? tidy(node.data) : "";
        if (text) found.push({ node, text: clip(text, MAX_MARK_LENGTH) });
      } else if (node instanceof Element && !matches(node, NO_MARKS) && isDrawn(node)) {
        pending.push(...childrenOf(node, MAX_NODES).reverse());
      }
    }
    return found[index];
  }

  /** The texts that are no part of a control, up to a number of them. */
  beside(control: Element, most = MAX_MARKS): string[] {
    const texts: string[] = [];
    for (let i = 0; texts.length < most; i++) {
      const mark = this.at(i);
      if (!mark) break;
      if (!isPartOf(mark.node, control)) texts.push(mark.text);
    }
    return texts;
  }
}

/** The rows of a list that begin with the same texts, as many as depth says. */
class Alike {
  private byNext: Map<string | undefined, Alike> | undefined;

  constructor(
    readonly rows: Marks[],
    private readonly depth = 0,
  ) {}

  /** Those of them that go on with a text. */
  followedBy(text: string): Alike | undefined {
    this.byNext ??= new Map(
      Map.groupBy(this.rows, (row) => row.at(this.depth)?.text)
        .entries()
        .map(([next, rows]) => [next, new Alike(rows, this.depth + 1)]),
    );
    return this.byNext.get(text);
  }
}

const listOf = remembered((list: ParentNode): { rows: Element[]; texts?: string[]; asked: number } => {
  const rows: Element[] = [];
  for (let row = list.firstElementChild; row; row = row.nextElementSibling) rows.push(row);
  return { rows, asked: 0 };
});

/** Rows, as told apart by the texts that pass a test. */
class Rows {
  constructor(private readonly counts: (text: Text) => boolean) {}

  readonly marksOf = remembered((row: Element) => new Marks(row, this.counts));

  private readonly rowsIn = remembered((list: ParentNode): Alike => new Alike(listOf(list).rows.map(this.marksOf)));

  /** The rows of a list that may begin with a text. Reading how each begins is worth it only if many are asked about. */
  private rivals(row: Element, first: string): Alike {
    const parent = row.parentNode ?? row;
    const list = listOf(parent);
    if (list.rows.length < LONG_LIST || list.asked++ > MAX_SEARCHES) return this.rowsIn(parent);
    const words = first.replace(/…$/, "").split(" ");
    const hasAll = (text: string): boolean => words.every((word) => text.includes(word));
    if (!hasAll(row.textContent)) return this.rowsIn(parent); // the text is in a shadow root
    list.texts ??= list.rows.map(({ textContent }) => textContent);
    return new Alike(list.rows.filter((_, i) => hasAll(list.texts?.[i] ?? "")).map(this.marksOf));
  }

  readonly rowOf = remembered((control: Element): Element | undefined => {
    if (matches(control, TABLE_ROWS)) return control;
    return around(control).find(
      (element) => isRowLike(element, control) && this.marksOf(element).beside(control, 1).length > 0,
    );
  });

  /**
   * The fewest texts that tell a control's row from its neighbours, and hold a word. Later texts
   * are left out so that a changed quantity or status does not make it another row.
   */
  marks(control: Element): string[] {
    const row = this.rowOf(control);
    if (!row) return [];
    const own = this.marksOf(row);
    const marks: string[] = [];
    let alike: Alike | undefined = this.rivals(row, own.at(0)?.text ?? "");
    for (let i = 0, mark = own.at(0); mark; mark = own.at(++i)) {
      alike = alike?.followedBy(mark.text);
      if (!isPartOf(mark.node, control)) marks.push(mark.text);
      if ((alike?.rows.length ?? 0) <= 1 && marks.some((text) => /\p{L}/u.test(text))) break;
    }
    return marks;
  }
}

function around(control: Element): Element[] {
  const ancestors: Element[] = [];
  for (let above = parentOf(control); above && ancestors.length < MAX_LEVELS; above = knownParentOf(above))
    ancestors.push(above);
  return ancestors;
}

const knownParentOf = remembered(parentOf);

function isPartOf(text: Text, control: Element): boolean {
  if (matches(control, TABLE_ROWS)) return false;
  return text.getRootNode() === control.getRootNode() ? control.contains(text) : isWithin(parentOf(text), control);
}

function isDrawn(element: Element): boolean {
  return (
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ||
    getComputedStyle(element).display === "contents"
  );
}

// A row stays the same row when it scrolls out of sight, but only what is seen may be printed.
const rendered = new Rows(() => true);
const seen = new Rows(isSeen);

export function rowOf(control: Element): Element | undefined {
  return rendered.rowOf(control);
}

/** The row that a control's context comes from. */
export function seenRowOf(control: Element): Element | undefined {
  return seen.rowOf(control);
}

/** The first texts of a row, as many as a context can be made of, or one. */
export const beginningOf = remembered((row: Element): string =>
  Array.from({ length: MAX_MARKS }, (_, i) => seen.marksOf(row).at(i)?.text).join("\n"),
);
export const firstTextOf = (row: Element): string | undefined => seen.marksOf(row).at(0)?.text;

/** The texts by which a control's row is known again. */
export function rowMarks(control: Element): string[] {
  return rendered.marks(control);
}

/** Whether the control still stands in a row that begins with these texts. */
export function rowHolds(control: Element, marks: string[]): boolean {
  if (marks.length === 0) return true;
  // The row may have lost the neighbours that made it look like one.
  const row = rendered.rowOf(control);
  return (row ? [row] : around(control)).some((candidate) => {
    const texts = rendered.marksOf(candidate).beside(control, marks.length);
    return marks.every((mark, i) => texts[i] === mark);
  });
}

/** Has a control's line depend on its row, for as long as that is the same row. */
export function watchRow(control: Element, marks: string[]): void {
  if (marks.length === 0) return;
  const row = rendered.rowOf(control);
  const twins = row ? twinsOf(row) : true;
  for (const subject of [row ?? around(control).at(-1) ?? null, ...(twins === true ? [] : twins)])
    consult(subject, () => rowHolds(control, marks));
}

/** A few words that tell an agent which row a control is in. */
export function rowContext(control: Element): string | undefined {
  return clip(seen.marks(control).join(" "), MAX_CONTEXT) || undefined;
}

/** All the first texts of a control's row or, if it stands alone, of the nearest thing around it. */
export function rowTexts(control: Element): string[] {
  const row = rendered.rowOf(control);
  const texts = (row ? [row] : around(control)).map((candidate) => rendered.marksOf(candidate).beside(control));
  return texts.find((found) => found.length > 0) ?? [];
}
