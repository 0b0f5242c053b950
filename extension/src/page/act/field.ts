// A field that is being filled, followed through the page's redrawing of it.

import { focusedElement, lineage } from "../dom";
import { noteTypedIn } from "../handover";
import { nameOf } from "../read/names";
import { isEditingHost } from "../read/roles";
import { isField, isTextInput } from "../read/states";
import { isSensitive, markSensitive } from "../sensitive";

const FIELDS = "input, textarea, [contenteditable]";
/** The most that one box of a code or of a split number takes, and how wide it is. */
const BOX_LENGTH = 6;
const BOX_WIDTH = 90;

function identityOf(field: Element): string {
  return [field.localName, field.getAttribute("name"), nameOf(field, "textbox")].join("\n");
}

function pathOf(field: Element): string {
  const indexOf = (element: Element): number => [...(element.parentElement?.children ?? [])].indexOf(element);
  return Array.from(lineage(field), indexOf).join();
}

function isBox(field: Element): field is HTMLInputElement {
  if (!(field instanceof HTMLInputElement) || !isTextInput(field)) return false;
  return (field.maxLength > 0 && field.maxLength <= BOX_LENGTH) || field.offsetWidth < BOX_WIDTH;
}

export class FollowedField {
  wasReplaced = false;
  private readonly root: ParentNode;
  /** These were there beside it, so none of them can be its successor. */
  private readonly others: Set<Element>;
  private readonly identity: string;
  private readonly path: string;

  constructor(private latest: Element) {
    this.root = latest.getRootNode() as ParentNode;
    this.others = new Set(this.root.querySelectorAll(FIELDS));
    this.others.delete(latest);
    this.identity = identityOf(latest);
    this.path = pathOf(latest);
  }

  /** The field, or the one that has taken its place. It is not connected if there is none. */
  get element(): Element {
    const successor = this.latest.isConnected ? undefined : this.successor();
    if (successor) this.follow(successor);
    return this.latest;
  }

  /** An editor of blocks answers a mark with a block of another kind, and puts the caret there. */
  followCaret(): void {
    const focused = focusedElement();
    if (!this.element.isConnected && focused && isEditingHost(focused) && !this.others.has(focused))
      this.follow(focused);
  }

  private follow(successor: Element): void {
    if (isSensitive(this.latest)) markSensitive(successor);
    noteTypedIn(successor);
    this.latest = successor;
    this.wasReplaced = true;
  }

  private successor(): Element | undefined {
    const alike = [...this.root.querySelectorAll(FIELDS)].filter(
      (field) => !this.others.has(field) && field.isConnected && isField(field) && identityOf(field) === this.identity,
    );
    const { id } = this.latest;
    const isNamed = this.identity.trim() !== this.latest.localName;
    return (
      alike.find((field) => id !== "" && field.id === id) ??
      alike.find((field) => pathOf(field) === this.path) ??
      (isNamed && alike.length === 1 ? alike[0] : undefined)
    );
  }

  /** The small inputs that follow a small input in its row, over which a page may spread a text. */
  nextBoxes(): HTMLInputElement[] {
    const field = this.element;
    if (!isBox(field)) return [];
    for (const row of lineage(field).drop(1).take(3)) {
      const inputs = [...Element.prototype.querySelectorAll.call(row, "input")].filter((input) =>
        input.checkVisibility(),
      );
      const following = inputs.slice(inputs.indexOf(field) + 1);
      const end = following.findIndex((input) => !isBox(input));
      if (following.length > 0) return following.slice(0, end < 0 ? undefined : end).filter(isBox);
    }
    return [];
  }
}
