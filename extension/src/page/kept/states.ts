// Finds the elements that are in a state, such as :hover. For the common ones, it knows where to look.

import { byTag, elementAfter, firstElementIn, focusedElement, lineage, matches } from "../dom";
import { remembered } from "../memo";

export type Root = Document | ShadowRoot;

const OF_FIELDS =
  /^:(checked|default|indeterminate|placeholder-shown|(user-)?(in)?valid|in-range|out-of-range|(-webkit-)?autofill|open|modal)$/;
const STATEFUL = ["input", "textarea", "select", "option", "button", "form", "fieldset", "details", "dialog"] as const;

const fieldsIn = remembered((root: Root): Element[] => STATEFUL.flatMap((tag) => [...byTag(root, tag)]));

/** Inside :is(), a selector that is not valid here matches nothing, and throws no error. */
export const all = (scope: ParentNode, selector: string): NodeListOf<Element> =>
  (scope instanceof Element ? Element.prototype : scope).querySelectorAll.call(scope, `:is(${selector})`);

/** The elements under the pointer are each other's parents. A label passes the state on to its field. */
function underPointer(root: Root, state: string): Element[] {
  const found: Element[] = [];
  for (let element = root.firstElementChild; element; ) {
    const isIn = matches(element, state);
    if (isIn) found.push(element, ...(element instanceof HTMLLabelElement && element.control ? [element.control] : []));
    // Its field may come before a label, so that is not taken for the way down.
    const goesDown: boolean = isIn && !matches(element, "input, select, textarea, button:not(:has(:hover))");
    element = goesDown ? firstElementIn(element) : elementAfter(element);
  }
  return found;
}

export function elementsInState(root: Root, state: string, before: Set<Element> | undefined): Set<Element> {
  const among = (candidates: Element[]): Set<Element> =>
    new Set(candidates.filter((element) => element.getRootNode() === root && matches(element, state)));
  if (/^:(hover|active)$/.test(state)) return new Set(underPointer(root, state));
  if (/^:focus(-visible|-within)?$/.test(state)) return among(lineage(focusedElement()).toArray());
  if (OF_FIELDS.test(state)) return new Set(fieldsIn(root).filter((field) => matches(field, state)));
  if (state === ":target" && before && location.hash === "") return among([...before]);
  return new Set(all(root, state));
}
