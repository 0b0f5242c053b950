// Gives a context to controls that share a role and a name, but not a destination.

import type { Item, Line } from "../../protocol.gen";
import { amend } from "../kept/editions";
import { lastChangeTo, moment } from "../kept/stretches";
import { destinationOf } from "../nodes";
import { tellApart } from "./namesakes";
import { beginningOf, firstTextOf, rowContext, seenRowOf } from "./rows";

/** A longer run of one icon, as in a chart, is printed on one line. */
const MAX_ICONS = 10;
/** In a larger group, a control that comes or goes has only the rows that begin like its own looked at again. */
const MAX_SMALL_GROUP = 50;

/** What a control's row said at some moment, when it had so many namesakes. */
interface Row {
  element: Element | undefined;
  context: string | undefined;
  first: string | undefined;
  moment: number;
  namesakes: number;
  /** Of a row that has changed since it was first asked for. */
  beginning?: string;
}

/** What is known of a control. It outlasts a capture if the control's line is kept. */
interface Control {
  item: Item;
  element: Element;
  key: string;
  destination: string;
  /** Once it has had namesakes. */
  row?: Row;
}

const known = new WeakMap<Item, Control>();

function controlOf([item, element]: [Item, Element]): Control {
  let control = known.get(item);
  if (!control) {
    control = { item, element, key: `${item.role} ${item.name ?? item.guess}`, destination: destinationOf(element) };
    known.set(item, control);
  }
  return control;
}

const firstText = ({ row }: Control): string | undefined => row?.first;

/** A row may be a whole article, and change without changing how it begins. */
function holds(row: Row | undefined): boolean {
  if (!row?.element || lastChangeTo(row.element) <= row.moment) return row !== undefined;
  return row.beginning === beginningOf(row.element);
}

function readRows(group: Control[]): void {
  const read = (control: Control): void => {
    const [element, context] = [seenRowOf(control.element), rowContext(control.element)];
    const beginning = element && control.row ? beginningOf(element) : undefined;
    control.row = {
      element,
      context,
      first: element && firstTextOf(element),
      moment: moment(),
      namesakes: group.length,
      beginning,
    };
  };
  const fresh = new Set(group.filter(({ row }) => !holds(row)));
  fresh.forEach(read);
  if (fresh.size === group.length || (fresh.size === 0 && group[0]?.row?.namesakes === group.length)) return;
  const beginnings = new Set([...fresh].map(firstText));
  for (const control of group)
    if (!fresh.has(control) && (group.length <= MAX_SMALL_GROUP || beginnings.has(firstText(control)))) read(control);
}

export function addContexts(controls: [Item, Element][], lines: Line[], isWhole: boolean): void {
  const all = controls.map(controlOf);
  const contexts = new Map<Item, string | undefined>();
  const namesakes: Item[][] = [];
  for (const group of Map.groupBy(all, ({ key }) => key).values()) {
    // The text of a row or a cell follows it.
    if (group.length < 2 || /^(row|cell|gridcell)$/.test(group[0]?.item.role ?? "")) continue;
    const destinations = new Set(group.map(({ destination }) => destination));
    if (destinations.size === 1 && !destinations.has("")) continue;
    readRows(group);
    for (const { item, row } of group) contexts.set(item, row?.context);
    // Where links lead to the same place, it does not matter which is taken.
    const distinct = group.filter(
      ({ item, destination }) =>
        (item.name || (item.guess && group.length < MAX_ICONS)) && (!destination || destinations.size === group.length),
    );
    namesakes.push(distinct.map(({ item }) => item));
  }
  tellApart(namesakes, contexts, lines, isWhole);
  for (const { item } of all) amend(item, "context", contexts.get(item));
}
