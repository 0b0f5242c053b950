// What a walk knows of the element that it has come to.

import type { Host } from "./items";
import type { Sight } from "./sight";
import type { Drawn } from "./tree";

/** What an element inherits in the walk. */
export interface Scope {
  sight: Sight;
  depth: number;
  /** An ancestor has the pointer cursor, or is a control. */
  pointer: boolean;
  /** The text is a label's, which its field's name already says. */
  labelling: boolean;
  /** The parent lays its children out side by side. */
  sideBySide: boolean;
  /** An ancestor is a table row that is printed as one line. */
  inRow: boolean;
  /** The parent is a menu or the like, whose children are there to be chosen. */
  listsChoices: boolean;
  host: Host | undefined;
  /** The nearest ancestor that has a ref for being pressed. */
  control: Element | undefined;
}

/** An element, and what the walk has found out about it. */
export interface Visit {
  drawn: Drawn;
  element: Element;
  style: CSSStyleDeclaration;
  role: string;
  /** What holds for its own box, around it, and for its content. */
  own: Sight;
  outer: Scope;
  scope: Scope;
  /** The pointer cursor begins at this element. */
  hasCursor: boolean;
  /** What holds for its texts, once one has asked. */
  legible?: boolean;
  keepsLines?: boolean;
}
