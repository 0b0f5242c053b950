// Puts a stored secret into a field. No code of the page's runs between the last check and the insertion.

import { MASK } from "../../batch";
import type { Element as Described, Filled, SecretField, SecretText } from "../../protocol.gen";
import { focusedElement } from "../dom";
import { itemOf, locate } from "../nodes";
import { Stopped } from "../obstacle";
import { markSensitive } from "../sensitive";
import { afterFrame } from "../waits";
import { checkUncovered } from "./aim";
import { describe } from "./describe";
import { FollowedField } from "./field";
import { checkWritable, fieldOf, kindOf } from "./fillable";
import { checkUsable, takeFocus } from "./focus";
import { announceChange } from "./strokes";
import { arm } from "./witness";

/** Where a form may be sent, by itself or by one of its buttons. */
function destinationsOf({ form }: HTMLInputElement): URL[] {
  if (!form) return [];
  const buttons = [...(Node.prototype.getRootNode.call(form) as ParentNode).querySelectorAll("button, input")];
  const actions = buttons.map((button) =>
    (button as HTMLButtonElement).form === form ? button.getAttribute("formaction") : null,
  );
  return [Element.prototype.getAttribute.call(form, "action"), ...actions]
    .flatMap((action) => (action ? (URL.parse(action, document.baseURI) ?? []) : []))
    .filter(({ protocol }) => protocol !== "javascript:" && protocol !== "about:");
}

/** Fails unless a field has the focus and may take the secret. It runs nothing of the page's. */
function checkField(field: Element, { password, origins }: SecretField): asserts field is HTMLInputElement {
  if (origin === "null") throw new Stopped("secret_wrong_origin", "is in a sandboxed page, which has no origin");
  if (!(field instanceof HTMLInputElement) || kindOf(field) !== "typed" || (password && field.type !== "password"))
    throw new Stopped("secret_wrong_field", password ? "is not a password field" : "is not an input for a code");
  const elsewhere = destinationsOf(field).find((url) => url.origin !== origin && !origins.includes(url.origin));
  if (elsewhere) {
    const site = elsewhere.origin === "null" ? elsewhere.protocol : elsewhere.origin;
    throw new Stopped("secret_form_leaves", `is in a form that is sent to ${site}, which the secret is not for`);
  }
  if (focusedElement() !== field) throw new Stopped("target_not_focusable", "lost the focus");
}

/** Says whether the page has left the key to the browser. */
function offerKey(field: Element, type: "keydown" | "keyup", digit = ""): boolean {
  const key = digit ? { key: digit, code: `Digit${digit}`, keyCode: digit.charCodeAt(0) } : { key: "Unidentified" };
  return field.dispatchEvent(new KeyboardEvent(type, { ...key, bubbles: true, cancelable: true, composed: true }));
}

class Entry {
  private text = "";
  /** The field and, for a code that is spread over them, the boxes after it. */
  private readonly boxes: [FollowedField, ...FollowedField[]];

  constructor(
    field: Element,
    private readonly rules: SecretField,
  ) {
    this.boxes = [new FollowedField(field)];
  }

  async enter(text: string): Promise<void> {
    if (!this.rules.origins.includes(origin)) throw new Stopped("secret_wrong_origin", "is on another origin");
    const [first] = this.boxes;
    const field = first.element;
    checkField(field, this.rules);
    const next = this.rules.password ? [] : first.nextBoxes();
    const share = next.length + 1 >= text.length ? 1 : field.maxLength > 0 ? field.maxLength : text.length;
    // The start of a secret would not be masked where the page repeats it.
    if (share * (next.length + 1) < text.length)
      throw new Stopped("secret_wrong_field", "has no room for the whole secret");
    this.text = text;
    this.boxes.push(...next.slice(0, Math.ceil(text.length / share) - 1).map((box) => new FollowedField(box)));
    for (const box of this.boxes) markSensitive(box.element);
    if (this.rules.password) keepWhole(text);
    if (this.boxes.length === 1) this.insertWhole();
    else await this.spread(share);
  }

  private insertWhole(): void {
    const [box] = this.boxes;
    offerKey(box.element, "keydown");
    this.insert(box.element, this.text, true);
    offerKey(box.element, "keyup");
    announceChange(box.element as HTMLInputElement);
  }

  /** Types a code digit by digit. It ends early if the page gets in the way, which the reading then shows. */
  private async spread(share: number): Promise<void> {
    for (const [i, digit] of [...this.text].entries()) {
      if (i > 0) await afterFrame(); // the page may draw, enable or focus the next box
      const box = this.boxes[Math.floor(i / share)] as FollowedField;
      try {
        takeFocus(box.element);
        checkField(box.element, this.rules);
        if (offerKey(box.element, "keydown", digit)) this.insert(box.element, digit, i % share === 0);
      } catch (error) {
        if (i > 0 && error instanceof Stopped) return;
        throw error;
      }
      offerKey(focusedElement() ?? box.element, "keyup", digit);
      if ((i + 1) % share === 0 || i + 1 === this.text.length) announceChange(box.element as HTMLInputElement);
    }
  }

  private insert(field: Element, text: string, overAll: boolean): void {
    checkField(field, this.rules);
    if (overAll) field.select();
    // Unlike a new value, this is an edit: the page gets a trusted input event, and the field counts as changed.
    document.execCommand("insertText", false, text);
  }

  read(): Filled {
    const fields = this.boxes.map((box) => box.element as HTMLInputElement);
    const held = fields.map(({ value }) => value).join("");
    const isRight = (this.rules.password ? held : held.replace(/[\s-]/g, "")) === this.text;
    const field = this.boxes[0].element;
    const verdict = !isRight ? "different" : fields.length > 1 ? "spread" : "exact";
    return { verdict, value: held && MASK, item: itemOf(field), gone: !field.isConnected };
  }
}

const passwords = new Set<string>();

/** Only the whole of a password is masked. So an edit first empties its field, and no part is copied or dragged out. */
function keepWhole(password: string): void {
  passwords.add(password);
  for (const type of ["beforeinput", "copy", "cut", "dragstart"]) addEventListener(type, guardPassword, true);
}

function guardPassword(event: Event): void {
  const field = focusedElement();
  if (!event.isTrusted || !(field instanceof HTMLInputElement) || !passwords.has(field.value)) return;
  if (event.type !== "beforeinput") event.preventDefault();
  else if ((event as InputEvent).inputType !== "insertLineBreak") field.select();
}

let entry: Entry | undefined;

function current(): Entry {
  if (!entry) throw new Stopped("document_gone", "the page changed");
  return entry;
}

export function beginSecret(args: SecretField): Described {
  const field = fieldOf(locate(args));
  checkUsable(field);
  checkUncovered(field);
  // Sign-in forms keep a field read-only, or plain text, until it has the focus.
  takeFocus(field);
  checkWritable(field);
  checkField(field, args);
  entry = new Entry(field, args);
  arm(undefined, field);
  return describe(field);
}

export async function enterSecret({ text }: SecretText): Promise<Record<string, never>> {
  await current().enter(text);
  return {};
}

export function readSecret(): Filled {
  return current().read();
}
