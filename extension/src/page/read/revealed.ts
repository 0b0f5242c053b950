// The controls that a style sheet shows only while the pointer is near, such as the actions of a row.

import type { Item } from "../../protocol.gen";
import { isVisible, isWithin, knownShadowRoots, lineage, matches, styleOf } from "../dom";
import { itemOf } from "../nodes";
import { clip, tidy } from "../text";
import { guessOf } from "./guess";
import { nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { Styled } from "./sheets";
import { isInBounds, isShown, sightWithin } from "./sight";
import type { Walk } from "./walk";

const ACTIONS = "a[href], button, [role=button], [role=link], [role=menuitem], [onclick]";
const IN_ROWS = `:is(tr, li, [role=row]) :is(${ACTIONS})`;
const MAX_ACTIONS = 5000;
const MAX_ICONS = 12;
const MAX_NAME = 60;
const MAX_LEVELS = 4;

const isSeen = (element: Element): boolean =>
  isVisible(element) && isShown(element, styleOf(element), sightWithin(element));

/** A transparent control is printed as it is, and needs no hover to be found. */
const isOutOfReach = (control: Element): boolean =>
  !isVisible(control) || !isInBounds(control.getBoundingClientRect(), sightWithin(control));

/** What has a pointer cursor in a concealed part, as an icon without a role does. */
function iconsIn(part: Element): Element[] {
  if (part.childElementCount > MAX_ICONS || matches(part, ACTIONS)) return [];
  if (styleOf(part).cursor === "pointer" && part.childElementCount <= 1 && !part.querySelector(ACTIONS)) return [part];
  return [...part.children].flatMap(iconsIn);
}

function candidatesIn(root: Document | ShadowRoot): Element[] {
  const styled = new Styled(root, "hovered");
  const [hosts, { complete }] = [styled.all(), styled];
  const isRevealed = (control: Element): boolean => {
    for (const around of lineage(control)) {
      if (hosts.has(around) && !isSeen(around)) return true;
      if (styleOf(around).display === "none" || matches(around, "body")) break;
    }
    // Where the rules cannot be read: what keeps its room in a row, unlike a menu that a click opens.
    return !complete && matches(control, IN_ROWS) && control.checkVisibility() && !control.closest("[role=menu]");
  };
  if (hosts.size === 0 && complete) return [];
  const icons = [...hosts].filter((host) => !isVisible(host)).flatMap(iconsIn);
  const controls = new Set([...root.querySelectorAll(ACTIONS), ...icons]);
  return [...controls].filter((control) => isOutOfReach(control) && isRevealed(control));
}

/** The concealed controls, by the element that the pointer must be on. */
export function concealedActions(): Map<Element, Element[]> {
  const controls = [document, ...knownShadowRoots()].flatMap(candidatesIn).slice(0, MAX_ACTIONS);
  const hostOf = (control: Element): Element | undefined => lineage(control).drop(1).take(MAX_LEVELS).find(isSeen);
  const groups = Map.groupBy(controls, hostOf);
  groups.delete(undefined);
  return groups as Map<Element, Element[]>;
}

/** An element that is not displayed has no name yet. */
function wordsOf(control: Element): string {
  const name =
    isControl(control) && control.checkVisibility({ visibilityProperty: true }) ? nameOf(control, roleOf(control)) : "";
  const written = tidy(control.ariaLabel ?? control.textContent);
  const words = name || written;
  return clip(words.length > 1 ? words : (guessOf(control) ?? words), MAX_NAME);
}

/** Names the concealed controls at a control that is beside them, or else at their host. */
export function addHoverActions({ tally: { controls }, out }: Walk): void {
  const hosts = concealedActions();
  const carriers = new Map<Element, Item>();
  for (const [item, element] of hosts.size > 0 ? controls : []) {
    const host = lineage(element)
      .take(MAX_LEVELS)
      .find((around) => hosts.has(around));
    if (host && !carriers.has(host) && !hosts.get(host)?.some((action) => isWithin(element, action)))
      carriers.set(host, item);
  }
  for (const [host, actions] of hosts) {
    const carrier = carriers.get(host) ?? itemOf(host);
    carrier.hover = [...(carrier.hover ?? []), ...actions.map(wordsOf).filter(Boolean)];
    if (!carriers.has(host)) out.lines.push({ depth: 0, items: [carrier] });
  }
}
