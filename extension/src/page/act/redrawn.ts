// Finds a control again after the page has reacted to it, if only to read how it ended.

import { byTag, isVisible, lineage } from "../dom";
import { nameOf } from "../read/names";
import { roleOf } from "../read/roles";
import { rowHolds, rowMarks } from "../read/rows";

type Trait = (element: Element) => string | null;

/** What tells a control from others of its kind, the most telling first. */
const TRAITS: Trait[] = [
  (element) => element.id,
  (element) => element.getAttribute("name"),
  (element) => nameOf(element, roleOf(element)),
];

/** Returns a function that finds the element, or the one that the page has drawn in its place. */
export function follow(element: Element): () => Element | undefined {
  const [role, marks, around] = [roleOf(element), rowMarks(element), lineage(element).drop(1).toArray()];
  const traits = TRAITS.map((trait) => trait(element));
  const root = element.getRootNode();
  const kinIn = (scope: Node): Element[] =>
    [...byTag(scope, element.localName as keyof HTMLElementTagNameMap)].filter((other) => roleOf(other) === role);
  const earlier = kinIn(root);
  const wasThere = new Set(earlier);
  const likeness = (other: Element): boolean[] => TRAITS.map((trait, i) => !!traits[i] && trait(other) === traits[i]);

  return () => {
    const holdsRow = (other: Element): boolean => rowHolds(other, marks);
    if (element.isConnected) {
      // A list that is sorted anew may hand the element to another record.
      const heirs = holdsRow(element) ? [] : kinIn(root).filter(holdsRow);
      return heirs.length === 1 ? heirs[0] : element;
    }
    const scope = around.find((ancestor) => ancestor.isConnected);
    if (!scope) return undefined;
    const now = kinIn(scope.getRootNode() === root || !root.isConnected ? (scope.shadowRoot ?? scope) : root);
    const fresh = now.filter((other) => !wasThere.has(other) && isVisible(other));
    let found = fresh.filter(holdsRow);
    if (found.length === 0) found = fresh.filter((other) => likeness(other)[0]);
    if (found.length === 1 && found[0]?.className === element.className) return found[0];
    if (traits.some(Boolean)) found = found.filter((other) => likeness(other).includes(true));
    for (const i of TRAITS.keys()) {
      const alike = found.filter((other) => likeness(other)[i]);
      if (alike.length > 0) found = alike;
    }
    if (found.length <= 1) return found[0];
    const all = kinIn(root);
    return found.find((other) => all.length === earlier.length && other === all[earlier.indexOf(element)]);
  };
}
