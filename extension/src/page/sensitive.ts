// Fields whose values never leave the page.

import { labelsOf } from "./dom";

export const MASK = "•••";

const AUTOCOMPLETE = /\b(cc-number|cc-csc|one-time-code|current-password)\b/i;
const NAMED =
  /pass(word|wd|code|phrase)|card.?(number|num|no\b)|cc.?num|\b(cvv2?|cvc2?|csc|otp|totp|2fa|mfa|pin)\b|one.?time|(security|verification|auth\w*|sms|recovery).?code|密码|验证码|卡号|安全码/i;

/** Once sensitive, always: a "show password" button only changes the field's type. */
const known = new WeakSet<Element>();

export function markSensitive(element: Element): void {
  known.add(element);
}

let unfinished: Element | undefined;

/** Names the field that a recorded person is typing in. Until they finish, it may hold half a secret. */
export function markUnfinished(element: Element | undefined): void {
  unfinished = element;
}

export function isUnfinished(element: Element): boolean {
  return element === unfinished;
}

export function isSensitive(element: Element): boolean {
  if (known.has(element)) return true;
  if (!(element instanceof HTMLInputElement) || /^(checkbox|radio|submit|button|reset|image|file)$/.test(element.type))
    return false;
  const names = [element.name, element.id, element.ariaLabel, element.placeholder, labelsOf(element)[0]?.textContent];
  const autocomplete = element.getAttribute("autocomplete") ?? "";
  const sensitive =
    element.type === "password" ||
    AUTOCOMPLETE.test(autocomplete) ||
    // Widgets that offer a list of their own say this to keep the browser's list away.
    (/\bnew-password\b/i.test(autocomplete) && element.role !== "combobox") ||
    NAMED.test(names.join(" | ").replace(/_|(?<=[a-z])(?=[A-Z])/g, " ")) ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  if (sensitive) known.add(element);
  return sensitive || isCardNumber(element.value);
}

function isCardNumber(value: string): boolean {
  const digits = value.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const luhn = [...digits].reverse().reduce((sum, char, i) => {
    const digit = Number(char) * (1 + (i % 2));
    return sum + (digit > 9 ? digit - 9 : digit);
  }, 0);
  return luhn % 10 === 0;
}
