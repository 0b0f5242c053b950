// What a form would send, so that the person can be asked before it is submitted.

import { MASK } from "../../batch";
import type { Locator, Outgoing, SentField } from "../../protocol.gen";
import { locate } from "../nodes";
import { isSensitive } from "../sensitive";
import { clip } from "../text";
import { activatedBy, defaultButtonOf, submits } from "./control";

const MAX_FIELDS = 200;
const MAX_VALUE = 300;
const NOTHING: Outgoing = { method: "", url: "", kind: "page" };

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement;

/** FormData would say the same, but making one runs the page's listeners. */
function valuesOf(field: Field, submitter: Element | undefined): string[] {
  if (!field.name || field.matches(":disabled, :is([type=checkbox], [type=radio]):not(:checked)")) return [];
  if (field.matches("button, [type=submit], [type=image], [type=button], [type=reset]") && field !== submitter)
    return [];
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ value }) => value);
  if (field instanceof HTMLInputElement && field.files) return [...field.files].map(({ name }) => name);
  return [field.value && isSensitive(field) ? MASK : clip(field.value, MAX_VALUE)];
}

export function submission(locator: Locator): Outgoing {
  const element = activatedBy(locate(locator));
  const { form } = element as Field;
  if (!form) return NOTHING;
  const submitter = submits(element) ? element : defaultButtonOf(element);
  // A field named "action" or "elements" hides the form's own property.
  const attribute = (name: string): string | null =>
    submitter?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name);
  const elements: Iterable<Element> = Reflect.get(HTMLFormElement.prototype, "elements", form);
  const all = [...elements].filter((one): one is Field => one.matches("input, select, textarea, button"));
  const invalid = attribute("novalidate") === null && all.some((field) => field.willValidate && !field.validity.valid);
  const method = attribute("method")?.toUpperCase();
  const url = URL.parse(attribute("action") || document.URL, document.baseURI);
  if (invalid || method === "DIALOG" || !url) return NOTHING;

  const fields: SentField[] = all
    .flatMap((field) => valuesOf(field, submitter).map((value) => ({ name: field.name, value })))
    .slice(0, MAX_FIELDS);
  if (method === "POST") return { method, url: url.href, kind: "page", fields };
  url.search = String(new URLSearchParams(fields.map(({ name, value }) => [name, value])));
  return { method: "GET", url: url.href, kind: "page" };
}
