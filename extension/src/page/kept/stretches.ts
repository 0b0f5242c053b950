// What a walk has made of runs of sibling nodes, kept until something changes that it depends on.

import { childrenOf, parentOf } from "../dom";
import type { Passage } from "../read/lines";
import type { Tally } from "../read/tally";
import type { Footprint } from "./footprint";
import { Hosts } from "./hosts";
import { ANYTHING, type Subject, type Watch } from "./watches";

/** Stretches nest: the lines of one include those of the stretches inside it. */
export class Stretch {
  isStale = false;

  constructor(
    readonly nodes: Node[],
    /** What its nodes had from the elements around them. */
    readonly inherited: unknown[],
    readonly footprint: Footprint,
    /** The numbers that a numbered list would give out before it and after it. */
    readonly ordinals: [number | undefined, number | undefined],
    readonly passage: Passage,
    readonly tally: Tally,
    readonly watches: Watch[],
  ) {}
}

/** A node, and all that is drawn in it. */
function* subtree(root: Node): Generator<Node, undefined> {
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop() as Node;
    yield node;
    if (node instanceof Element) for (const child of childrenOf(node)) pending.push(child);
  }
}

let now = 0;
const changedAt = new WeakMap<Node, number>();

/** Counts the times that changes have been followed. */
export const moment = (): number => now;

/** The moment at which a node, or something in it, was last known to have changed. */
export const lastChangeTo = (node: Node): number => changedAt.get(node) ?? 0;

export class Stretches {
  private readonly byNode = new WeakMap<Node, Stretch>();
  private readonly watchers = new Map<Subject, Map<Watch, Stretch>>();
  /** What has been reported since the last walk. */
  private readonly touched = new Set<Node>();
  private readonly restyled = new Set<Node>();

  /** The elements that have been reported, and not those around them or in them. */
  readonly reported = new Set<Element>();
  readonly hosts = new Hosts();
  isEmpty = true;

  /** The stretch that begins at an index among some siblings, if it still has just those. */
  at(siblings: Node[], index: number): Stretch | undefined {
    const stretch = this.byNode.get(siblings[index] as Node);
    return stretch?.nodes.every((node, i) => node === siblings[index + i]) ? stretch : undefined;
  }

  add(stretch: Stretch): void {
    this.isEmpty = false;
    for (const node of stretch.nodes) {
      if (this.byNode.has(node)) this.outdate(node);
      this.byNode.set(node, stretch);
    }
    for (const watch of stretch.watches) {
      const watchers = this.watchers.get(watch.subject) ?? new Map<Watch, Stretch>();
      this.watchers.set(watch.subject, watchers.set(watch, stretch));
    }
  }

  /** Drops the stretches that hold a node. */
  outdate(node: Node): void {
    for (let around: Node | null = node; around; around = parentOf(around)) this.drop(around);
  }

  /** Drops the stretches inside a node. */
  outdateInside(root: Node): void {
    for (const node of subtree(root)) this.drop(node);
  }

  private drop(member: Node): void {
    const stretch = this.byNode.get(member);
    if (!stretch) return;
    stretch.isStale = true;
    for (const node of stretch.nodes) this.byNode.delete(node);
    for (const watch of stretch.watches) {
      const watchers = this.watchers.get(watch.subject);
      if (watchers?.delete(watch) && watchers.size === 0) this.watchers.delete(watch.subject);
    }
  }

  /** Reports a change to a node that its content does not inherit. It is also one to each element around it. */
  touch(node: Node): void {
    if (node instanceof Element) this.reported.add(node);
    this.touchContent(node);
  }

  /** The same, where only what is in it or beside it has changed. */
  touchContent(node: Node): void {
    for (let around: Node | null = node; around && !this.touched.has(around); around = parentOf(around))
      this.touched.add(around);
  }

  /** Reports a change that may reach all that is in a node. */
  restyle(root: Node): void {
    if (this.restyled.has(root)) return;
    this.touch(root);
    for (const node of subtree(root)) {
      this.touched.add(node);
      this.restyled.add(node);
    }
  }

  /** Drops what the reported changes have outdated. formerIds are those that elements no longer have. */
  settle(formerIds: string[]): void {
    now++;
    const subjects = new Set<Subject>([ANYTHING, ...formerIds.map((id) => `#${id}`)]);
    for (const node of this.touched) {
      this.drop(node);
      changedAt.set(node, now);
      if (this.watchers.has(node)) subjects.add(node);
      // A label concerns the field that it names.
      const ids = node instanceof Element && [
        Element.prototype.getAttribute.call(node, "id"),
        node instanceof HTMLLabelElement && node.htmlFor,
      ];
      for (const id of ids || []) if (id) subjects.add(`#${id}`);
    }
    this.touched.clear();
    this.restyled.clear();
    for (const subject of subjects)
      for (const [{ holds }, stretch] of this.watchers.get(subject) ?? [])
        if (!holds?.()) this.outdate(stretch.nodes[0] as Node);
  }
}
