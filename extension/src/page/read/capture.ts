// Returns what a person can see of a document.

import type { CaptureArgs, Item, Outline } from "../../protocol.gen";
import { focusedElement, lineage } from "../dom";
import { amend, isLatest, nextEdition } from "../kept/editions";
import { keepFor } from "../kept/page";
import { noteWatches } from "../kept/watches";
import { addressOf, locate } from "../nodes";
import { tidy } from "../text";
import { addContexts } from "./contexts";
import { excerptsFrom, excerptsIn } from "./excerpts";
import { findOverlay } from "./modal";
import { addHoverActions } from "./revealed";
import { isControl } from "./roles";
import { lineAround } from "./seen";
import { recheckSheets } from "./sheets";
import { isField } from "./states";
import { Walk } from "./walk";
import { likeLists } from "./zones";

/** The focus may be on a part of a control, or on a list that names the item which has it for the person. */
function focusedAmong(controls: [Item, Element][]): Item | undefined {
  const focused = document.hasFocus() ? focusedElement() : null;
  if (!focused || (focused === document.body && !isControl(focused))) return undefined;
  const around = lineage(focused).drop(1).filter(isControl).toArray();
  const active = isField(focused) ? null : focused.ariaActiveDescendantElement;
  for (const wanted of [active, focused, ...around]) {
    const found = wanted && controls.find((control) => control[1] === wanted);
    if (found) return found[0];
  }
  return undefined;
}

function markFocus(controls: [Item, Element][]): void {
  const focused = focusedAmong(controls);
  for (const control of controls)
    if (control[0].focused && control[0] !== focused) amend(control[0], "focused", undefined);
  if (focused) amend(focused, "focused", true);
}

export function capture(args: CaptureArgs): Outline {
  recheckSheets();
  const target = args.root && locate(args.root);
  const kept = keepFor(args);
  const overlay = target ? undefined : kept ? kept.overlay(args.maxElements) : findOverlay(args.maxElements);
  const walk = new Walk(args, target, kept?.zones ?? likeLists(document), kept?.stretches);
  const { tally, out } = walk;
  if (args.enough && !overlay) walk.enough = args.enough;
  noteWatches(walk.keeper?.watches, () => {
    for (const root of target ? [target] : (overlay?.roots ?? [document.body ?? document.documentElement]))
      if (root) walk.start(root);
  });
  kept?.watch();
  if (!kept || !isLatest(out.lines)) addContexts(tally.controls, out.lines, !target);
  markFocus(tally.controls);
  if (args.hover) addHoverActions(walk);
  if (args.urls) for (const [item, element] of tally.controls) item.url = addressOf(element);
  return {
    url: location.href,
    title: tidy(document.title),
    width: innerWidth,
    height: innerHeight,
    loading: document.readyState === "loading",
    scripted: document.scripts.length > 0,
    ...(kept ? nextEdition(out.lines, args.since) : { lines: out.lines }),
    modal: overlay && { cover: overlay.cover, behind: overlay.behind },
    excerpts: [...(target ? excerptsIn(target) : excerptsFrom(tally.signs)), ...tally.excerpts],
    around: target && lineAround(target),
    hidden: tally.hidden,
    cut: tally.isFull && tally.unread === 0,
    unread: tally.unread,
    tooDeep: tally.tooDeep > 0,
    unreadable: tally.unreadable,
  };
}

/** An empty frame may be waiting for a service worker that the session's rules keep it from. */
export function withWorkerState(outline: Outline): Outline | Promise<Outline> {
  const workers =
    outline.lines.length === 0 &&
    !outline.reused?.length &&
    window !== top &&
    origin !== "null" &&
    navigator.serviceWorker;
  if (!workers || workers.controller || !/^https?:$/.test(location.protocol)) return outline;
  return workers.getRegistration().then(
    (registration) => ({ ...outline, lacksWorker: Boolean(registration?.active) }),
    () => outline,
  );
}
