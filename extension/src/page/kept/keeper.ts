// Cuts a walk into stretches, and puts in the lines of those that still hold in place of walking them again.

import { matches } from "../dom";
import type { Lines, Rest } from "../read/lines";
import type { Ordinals } from "../read/ordinals";
import type { Mark, Tally } from "../read/tally";
import { type Child, Drawn, type DrawnText } from "../read/tree";
import type { Scope, Visit } from "../read/visit";
import { Footprint } from "./footprint";
import { Stretch, type Stretches } from "./stretches";
import { ANYTHING, consult, type Watch } from "./watches";

/** A stretch ends once walking it again would cost as much as so many elements. */
const STRETCH_COST = 32;
/** Where a page has changed it is likely to change again, so the first elements that are walked anew are cut finer. */
const FINE = { cost: 4, elements: 400 };
/** What checking a stretch costs. */
const CHECK_COST = 2;

/** A stretch that has begun. */
export interface Draft {
  visit: Visit;
  siblings: Child[];
  from: number;
  rest: Rest;
  mark: Mark;
  ordinal: number | undefined;
  cost: number;
  edges: number;
  watches: number;
}

function inheritedIn(scope: Scope): unknown[] {
  const { depth, pointer, labelling, sideBySide, inRow, listsChoices, control, host, sight } = scope;
  const looks = [sight.opacity, sight.paper.painter, sight.paper.colour?.join()];
  return [depth, pointer, labelling, sideBySide, inRow, listsChoices, control, host?.element, host?.levels, ...looks];
}

const hasBox = (part: Drawn | DrawnText): part is Drawn =>
  part instanceof Drawn && part.display !== "none" && part.display !== "contents";

export class Keeper {
  /** Those that no stretch has taken yet. */
  readonly watches: Watch[] = [];
  /** The same for the tops and bottoms of what has been judged by its place. */
  private readonly edges: number[] = [];
  /** How many of the elements so far the next walk will be spared. */
  private spared = 0;
  private replayed = 0;
  private readonly isFirstWalk: boolean;

  constructor(
    readonly stretches: Stretches,
    readonly out: Lines,
    private readonly tally: Tally,
    private readonly ordinals: Ordinals,
  ) {
    this.isFirstWalk = stretches.isEmpty;
  }

  private get cost(): number {
    return this.tally.elements - this.spared;
  }

  /** Without any mutation, a box may be scrolled, an element may get a shadow root, and a component may be defined. */
  watchUnsignalled({ element, overflow, tag }: Drawn): void {
    const clips = overflow !== "" && overflow !== "visible";
    if (clips && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth))
      consult(ANYTHING, () => `${element.scrollLeft} ${element.scrollTop}`);
    if (tag.includes("-") && !matches(element, ":defined")) consult(ANYTHING, () => matches(element, ":defined"));
    this.stretches.hosts.note(element, tag);
  }

  noteBox({ top, bottom }: { top: number; bottom: number }): void {
    this.edges.push(top, bottom);
  }

  /** A stretch can begin only where a line does. */
  begin(visit: Visit, siblings: Child[], from: number): Draft | undefined {
    const rest = this.out.rest();
    if (!rest) return undefined;
    const [mark, ordinal] = [this.tally.mark(), this.ordinals.upcoming(visit.element)];
    const { cost, edges, watches } = this;
    return { visit, siblings, from, rest, mark, ordinal, cost, edges: edges.length, watches: watches.length };
  }

  isRipe(draft: Draft): boolean {
    const isFine = !this.isFirstWalk && this.tally.elements - this.replayed <= FINE.elements;
    return this.cost - draft.cost >= (isFine ? FINE.cost : STRETCH_COST) && this.out.isAtRest;
  }

  /** Keeps what has been made of the siblings before an index, if that can stand alone. */
  end(draft: Draft | undefined, to: number): void {
    if (!draft || to === draft.from || this.tally.isFull) return;
    const parts = draft.siblings.slice(draft.from, to) as (Drawn | DrawnText)[];
    const [first, last, passage] = [parts.find(hasBox), parts.findLast(hasBox), this.out.since(draft.rest)];
    if (!first || !last || !passage) return;
    const { scope, element } = draft.visit;
    const edges = this.edges.splice(draft.edges);
    const top = edges.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
    const bottom = edges.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
    const footprint = new Footprint([first.element, last.element], scope.sight, top, bottom);
    const nodes = parts.map((part) => (part instanceof Drawn ? part.element : part.holder));
    const [tally, watches] = [this.tally.since(draft.mark), this.watches.splice(draft.watches)];
    const ordinals: Stretch["ordinals"] = [draft.ordinal, this.ordinals.upcoming(element)];
    this.stretches.add(new Stretch(nodes, inheritedIn(scope), footprint, ordinals, passage, tally, watches));
    this.noteBox(footprint);
    this.spared += this.cost - draft.cost - CHECK_COST;
  }

  /** Adds a stretch to the walk if all around it is as it was. If not, it is dropped. */
  replay(stretch: Stretch, { scope, element }: Visit): boolean {
    const { footprint, nodes, ordinals, tally } = stretch;
    const shift = footprint.shift(scope.sight);
    // Styles may follow the width of a container.
    if (shift === "width") for (const node of nodes) this.stretches.outdateInside(node);
    if (
      typeof shift !== "number" ||
      stretch.isStale ||
      inheritedIn(scope).some((value, i) => value !== stretch.inherited[i]) ||
      ordinals[0] !== this.ordinals.upcoming(element) ||
      !this.tally.hasRoomFor(tally) ||
      !this.out.repeat(stretch.passage)
    ) {
      this.stretches.outdate(nodes[0] as Node);
      return false;
    }
    this.tally.add(tally);
    this.replayed += tally.elements;
    this.ordinals.resume(element, ordinals[1]);
    this.noteBox({ top: footprint.top + shift, bottom: footprint.bottom + shift });
    this.spared += tally.elements - CHECK_COST;
    return true;
  }
}
