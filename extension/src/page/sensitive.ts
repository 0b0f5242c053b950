// Fields whose values never leave the page.

import { labelsOf, shadowOf } from "./dom";
import { cardsIn, isCardNumber, OTHER_NUMBER } from "./masking/cards";
import { findings } from "./masking/findings";
import { describes, fits, isLabelledSecret, kindOf, MENTIONS_PASSWORD, wordsOf } from "./masking/labels";
import { looksChosen, strengthOf } from "./masking/strength";

const AUTOCOMPLETE = /\b(cc-number|cc-csc|one-time-code|current-password)\b/i;
const CODE =
  /\b(cvv2?|cvc2?|csc|otp|totp|2fa|mfa|pwd?|mdp)\b|^(user )?pass$|one.?time.?(code|pin|pass)|(security|verification|auth\w*|sms|recovery).?code|验证码|安全码|\bpin( number)?$/;
const CARD = /card.?(number|num|no\b)|cc.?num|卡号/;
/** A field with one of these in its name is about a secret, and holds none. */
const ABOUT =
  /\b(hint|length|policy|expir\w*|days|strength|e ?mail|name|username|search|url|manager)$|^(search|filter|minimum|min|max)\b/;
const ADDRESS = /address|city|street|postal|\bzip|\bship|deliver/i;
const SHOWS_PASSWORD = /\beye\b|visibility.?off|reveal|passw|👁/i;

/** Once sensitive, always: a "show password" button only changes the field's type. */
const known = new WeakSet<Element>();

export function markSensitive(element: Element): void {
  known.add(element);
}

export function isKnownSensitive(element: Element): boolean {
  return known.has(element);
}

let unfinished: Element | undefined;

/** Names the field that a recorded person is typing in. Until they finish, it may hold half a secret. */
export function markUnfinished(element: Element | undefined): void {
  unfinished = element;
}

export function isUnfinished(element: Element): boolean {
  return element === unfinished;
}

type Field = HTMLInputElement | HTMLTextAreaElement;

function namesOf(field: Field): string[] {
  const labels = [labelsOf(field)[0], ...(field.ariaLabelledByElements ?? [])];
  // A label may have the text area in it.
  const texts = labels.map((label) => label?.textContent.replace(field.textContent, ""));
  return [field.name, field.id, field.ariaLabel, field.placeholder, ...texts].flatMap((name) => name || []);
}

/** In India, a PIN code is a postal code. */
function isPostal(field: Field, names: string[]): boolean {
  const form = field.form ?? field.parentElement?.parentElement;
  return names.some((name) => /^pincode$/i.test(name)) || ADDRESS.test(field.autocomplete + form?.textContent);
}

function isNamedSecret(field: Field, names: string[]): boolean {
  if (/^(email|search|url|date.*|time|month|week|range|color)$/.test(field.type)) return false;
  return names.map(wordsOf).some((words) => {
    if (ABOUT.test(words) || (describes(words) && !CARD.test(words) && !CODE.test(words))) return false;
    if (field instanceof HTMLTextAreaElement) return kindOf(words) === "key" || words === "password";
    if (/\bpin ?code$/.test(words)) return !isPostal(field, names);
    const isCard = CARD.test(words) && !OTHER_NUMBER.test(words.replace("account", ""));
    return isCard || MENTIONS_PASSWORD.test(words) || CODE.test(words) || kindOf(words) === "key";
  });
}

/** A password that was shown before we came is a text field, with a button beside it to hide it again. */
function hasEye(field: Field): boolean {
  const frames = [field.parentElement, field.parentElement?.parentElement].filter(
    (frame) => frame && !(frame instanceof HTMLFormElement) && frame.querySelectorAll("input").length === 1,
  );
  const buttons = frames.flatMap((frame) => [...(frame?.querySelectorAll("button, [role=button], i, svg") ?? [])]);
  return buttons.slice(0, 4).some((button) => SHOWS_PASSWORD.test(button.outerHTML));
}

/** Whether a field's present value is a secret, though the next need not be. */
function holdsSecret(field: Field, names: string[]): boolean {
  const value = field.value.trim();
  if (value.length < 6) return false;
  const isUnlabelled = labelsOf(field).length === 0 || names.some((name) => /^\s*value\W*$/i.test(name));
  const labels = (): string[] => [
    ...names,
    ...((isUnlabelled && findings(field.ownerDocument).fields.get(field)?.()) || []),
  ];
  if (isCardNumber(value)) {
    const words = [field.type, ...labels().map(wordsOf)].join(" ");
    return !OTHER_NUMBER.test(words) && !/search|filter/.test(words);
  }
  if (/\s/.test(value) && !fits("key", value)) return false;
  if (labels().some((label) => isLabelledSecret(value, label))) return true;
  return looksChosen(value) && strengthOf(value) === "strong" && (/passw/i.test(field.className) || hasEye(field));
}

export function isSensitive(element: Element): boolean {
  if (known.has(element)) return true;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (/^(checkbox|radio|submit|button|reset|image|file)$/.test(element.type)) return false;
  const names = namesOf(element);
  if (element.type === "hidden") return isHiddenSecret(names, element.value);
  const autocomplete = element.getAttribute("autocomplete") ?? "";
  const sensitive =
    element.type === "password" ||
    AUTOCOMPLETE.test(autocomplete) ||
    // Widgets that offer a list of their own say this to keep the browser's list away.
    (/\bnew-password\b/i.test(autocomplete) && element.role !== "combobox") ||
    isNamedSecret(element, names) ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  if (sensitive) known.add(element);
  return sensitive || holdsSecret(element, names);
}

/** A hidden field named "change_password" may hold only a flag. */
export function isHiddenSecret(names: string[], value: string): boolean {
  return names.some((name) => {
    const kind = kindOf(name);
    if (kind) return fits(kind, value) || (kind === "password" && /^pass/i.test(name) && value.length >= 6);
    return (
      cardsIn(value.slice(0, 30), () => wordsOf(name)).length > 0 || (CODE.test(wordsOf(name)) && /\d{3}/.test(value))
    );
  });
}

/** Whether an attribute is the value of a sensitive field, or a copy that the field or its component keeps. */
export function isMirror(element: Element, attribute: string): boolean {
  if (element instanceof HTMLFormElement || /^(type|name|id|class|label|placeholder)$/.test(attribute)) return false;
  const value = element.getAttribute(attribute);
  const fields = [element, ...(shadowOf(element)?.querySelectorAll("input, textarea") ?? [])];
  const holdsIt = (field: Element): boolean =>
    (field === element && attribute === "value") || (field as Field).value === value;
  return Boolean(value) && fields.some((field) => holdsIt(field) && isSensitive(field));
}
