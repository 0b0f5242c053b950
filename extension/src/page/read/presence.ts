// Judges whether a control, a picture or a label is there for a person, and so has a place of its own in the outline.

import { boxesOf, focusedElement, styleOf, visibleLabels } from "../dom";
import { ANYTHING, consult, dependOn, dependOnId } from "../kept/watches";
import { tidy } from "../text";
import { surfaceOf } from "./choice";
import { MAX_NAME, nameOf } from "./names";
import { CONTROLS, roleOf } from "./roles";
import { isInBounds, isShown, isTransparent, sightWithin } from "./sight";
import { isField } from "./states";
import type { Visit } from "./visit";

const MAX_TRANSPARENT_NAME = 40;
/** A smaller picture without a text is an ornament. One that is marked as such has to be much larger. */
const MIN_PICTURE_PX = { unmarked: 48, decorative: 120 };

export function presenceOf({ element, role, style, own }: Visit, box: DOMRect): "shown" | "transparent" | "hidden" {
  const sized = isInBounds(box, own) || boxesOf(element).some((part) => isInBounds(part, own));
  if (sized && !isTransparent(own)) return "shown";
  // Pages lay real inputs, transparent, over drawn ones, and show a row's buttons on hover.
  const isDrawn = (part: Element): boolean => isShown(part, styleOf(part), sightWithin(part));
  const native = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
  const surface = surfaceOf(element);
  if (native && (visibleLabels(element).some(isDrawn) || (surface && isDrawn(surface)))) return "shown";
  if (sized && style.pointerEvents !== "none" && nameOf(element, role).length <= MAX_TRANSPARENT_NAME)
    return isDrawnByLabel(element) ? "shown" : "transparent";
  // A terminal or an editor that draws its own text takes the keys in such a field.
  return isField(element) && consult(ANYTHING, () => element === focusedElement()) ? "transparent" : "hidden";
}

/** Whether a picture without a text is large enough to hold something, and is not just a control's face. */
export function isPicture({ element, outer }: Visit): boolean {
  if (outer.control) return false;
  const decorative = element.localName !== "img" || element.hasAttribute("alt");
  const { width, height } = element.getBoundingClientRect();
  const least = MIN_PICTURE_PX[decorative ? "decorative" : "unmarked"];
  return width * height >= least * least && Math.min(width, height) >= least / 2 && element.ariaHidden !== "true";
}

export function isDrawnByLabel(element: Element): boolean {
  return element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
}

export function namesItsField(label: HTMLLabelElement): boolean {
  const field = label.control;
  dependOn(field);
  dependOnId(label.htmlFor);
  if (!field || field.hasAttribute("aria-label") || field.hasAttribute("aria-labelledby")) return false;
  if (!CONTROLS.has(roleOf(field)) || !(field.checkVisibility({ visibilityProperty: true }) || isDrawnByLabel(field)))
    return false;
  const length = tidy(label.textContent).length - (label.contains(field) ? tidy(field.textContent).length : 0);
  return length <= MAX_NAME;
}
