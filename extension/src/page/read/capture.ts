// Returns what a person can see of a document.

import type { CaptureArgs, Item, Outline } from "../../protocol.gen";
import { focusedElement, lineage } from "../dom";
import { addressOf, destinationOf, locate } from "../nodes";
import { tidy } from "../text";
import { excerptsFrom, excerptsIn } from "./excerpts";
import { findOverlay } from "./modal";
import { tellApart } from "./namesakes";
import { addHoverActions } from "./revealed";
import { isControl } from "./roles";
import { rowContext } from "./rows";
import { lineAround } from "./seen";
import { isField } from "./states";
import { Walk } from "./walk";

/** A longer run of one icon, as in a chart, is printed on one line. */
const MAX_ICONS = 10;

/** Gives a context to controls that share a role and a name, but not a destination. */
function addContexts({ controls, out }: Walk, isWhole: boolean): void {
  const namesakes: Item[][] = [];
  for (const group of Map.groupBy(controls, ([item]) => `${item.role} ${item.name ?? item.guess}`).values()) {
    const destinations = new Set(group.map(([, element]) => destinationOf(element)));
    // The text of a row or a cell follows it.
    if (/^(row|cell|gridcell)$/.test(group[0]?.[0].role ?? "")) continue;
    if (group.length < 2 || (destinations.size === 1 && !destinations.has(""))) continue;
    for (const [item, element] of group) item.context = rowContext(element);
    // Where links lead to the same place, it does not matter which is taken.
    const distinct = group.filter(
      ([item, element]) =>
        (item.name || (item.guess && group.length < MAX_ICONS)) &&
        (!destinationOf(element) || destinations.size === group.length),
    );
    namesakes.push(distinct.map(([item]) => item));
  }
  tellApart(namesakes, out.lines, isWhole);
}

/** The focus may be on a part of a control, or on a list that names the item which has it for the person. */
function markFocus(controls: [Item, Element][]): void {
  const focused = document.hasFocus() ? focusedElement() : null;
  if (!focused || (focused === document.body && !isControl(focused))) return;
  const around = lineage(focused).drop(1).filter(isControl).toArray();
  const active = isField(focused) ? null : focused.ariaActiveDescendantElement;
  for (const wanted of [active, focused, ...around]) {
    const [item] = controls.find(([, element]) => element === wanted) ?? [];
    if (!item) continue;
    item.focused = true;
    return;
  }
}

export function capture(args: CaptureArgs): Outline {
  const target = args.root && locate(args.root);
  const overlay = target ? undefined : findOverlay(args.maxElements);
  const walk = new Walk(args, target);
  for (const root of target ? [target] : (overlay?.roots ?? [document.body ?? document.documentElement])) {
    if (root) walk.start(root);
  }
  addContexts(walk, !target);
  markFocus(walk.controls);
  if (args.hover) addHoverActions(walk);
  if (args.urls) for (const [item, element] of walk.controls) item.url = addressOf(element);
  return {
    url: location.href,
    title: tidy(document.title),
    width: innerWidth,
    height: innerHeight,
    loading: document.readyState === "loading",
    scripted: document.scripts.length > 0,
    lines: walk.out.lines,
    modal: overlay && { cover: overlay.cover, behind: overlay.behind },
    excerpts: [...(target ? excerptsIn(target) : excerptsFrom(walk.special)), ...walk.excerpts],
    around: target && lineAround(target),
    hidden: walk.hidden,
    cut: walk.isFull,
    tooDeep: walk.tooDeep,
    unreadable: walk.unreadable,
  };
}

/** An empty frame may be waiting for a service worker that the session's rules keep it from. */
export function withWorkerState(outline: Outline): Outline | Promise<Outline> {
  const workers = outline.lines.length === 0 && window !== top && origin !== "null" && navigator.serviceWorker;
  if (!workers || workers.controller || !/^https?:$/.test(location.protocol)) return outline;
  return workers.getRegistration().then(
    (registration) => ({ ...outline, lacksWorker: Boolean(registration?.active) }),
    () => outline,
  );
}
