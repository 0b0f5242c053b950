// Builds files from streamed bytes, and hands them to the page.

import type { FilePiece, Locator, UploadState, UploadTarget } from "../../protocol.gen";
import { elementAt, isWithin } from "../dom";
import { locate } from "../nodes";
import { Stopped } from "../obstacle";
import { describe } from "./describe";

type Nothing = Record<string, never>;

/** Each piece becomes a blob at once, which moves its bytes out of the page's memory. */
let staged: { name: string; type: string; pieces: Blob[] }[] = [];

/** The files that the page was last given, and how it was then. */
let given: { files: string; input?: WeakRef<HTMLInputElement>; previews: WeakSet<Element> } | undefined;

function isFileInput(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

export function checkUpload(locator: Locator): UploadTarget {
  staged = [];
  const element = locate(locator);
  if (element.matches(":disabled")) throw new Stopped("element_disabled", "is disabled");
  return { element: describe(element), isFileInput: isFileInput(element) };
}

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> }).fromBase64;
  return native ? native(base64) : Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
}

export function stageFile({ index, name, mime, base64 }: FilePiece): Nothing {
  staged[index] ??= { name, type: mime, pieces: [] };
  staged[index].pieces.push(new Blob([decode(base64)]));
  return {};
}

function signature(files: FileList | null): string {
  return JSON.stringify([...(files ?? [])].map(({ name, size }) => [name, size]));
}

function previews(): Element[] {
  return [...document.querySelectorAll("[src^='blob:'], img[src^='data:']")];
}

function takeStaged(input?: HTMLInputElement): DataTransfer {
  if (staged.length === 0) throw new Stopped("file_input_not_activated", "asked for files in another frame");
  const transfer = new DataTransfer();
  for (const { name, type, pieces } of staged.splice(0)) transfer.items.add(new File(pieces, name, { type }));
  given = { files: signature(transfer.files), input: input && new WeakRef(input), previews: new WeakSet(previews()) };
  return transfer;
}

/** Whether a chooser for the input would offer the file. A type that is not known may be any. */
function accepts(input: HTMLInputElement, file: { name: string; type: string }): boolean {
  const [name, type] = [file.name.toLowerCase(), file.type.toLowerCase()];
  const kinds: string[] = input.accept.toLowerCase().match(/(?<=^|,)\s*(\.[^,]+|[^,/]+\/[^,]+)/g) ?? [];
  const fits = (kind: string): boolean => {
    if (kind.startsWith(".")) return name.endsWith(kind);
    const [group, subtype = ""] = kind.split(/[/;]/);
    if (!type || group === "*" || type === `${group}/${subtype}`) return true;
    if (subtype === "*") return type.startsWith(`${group}/`);
    // Systems have several names for one type, as application/x-zip-compressed or image/jpg.
    return subtype.split(/[-+.]/).some((word) => name.endsWith(`.${word}`));
  };
  return kinds.length === 0 || kinds.some((kind) => fits(kind.trim()));
}

export function giveFiles(locator: Locator, chosen?: Element): Nothing {
  const input = chosen ?? locate(locator);
  if (!isFileInput(input)) throw new Stopped("file_input_not_activated", "is not a file input");
  if (!input.multiple && staged.length > 1) throw new Stopped("too_many_files", "takes one file");
  const excluded = staged.find((file) => !accepts(input, file));
  if (excluded) {
    const [accepted, name] = [input.accept.slice(0, 200), excluded.name].map((text) => JSON.stringify(text));
    throw new Stopped("file_not_accepted", `takes only ${accepted}, and so not ${name}`);
  }
  input.files = takeStaged(input).files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
  return {};
}

export function dropFiles(locator: Locator): boolean {
  const zone = locate(locator);
  const { left, top, width, height } = zone.getBoundingClientRect();
  const at = { clientX: left + width / 2, clientY: top + height / 2 };
  const hit = elementAt(at.clientX, at.clientY);
  const dataTransfer = takeStaged();
  const send = (type: string): boolean => {
    const event = new DragEvent(type, { ...at, dataTransfer, bubbles: true, cancelable: true, composed: true });
    return !(hit && isWithin(hit, zone) ? hit : zone).dispatchEvent(event);
  };
  send("dragenter");
  send("dragover");
  return send("drop");
}

export function readUpload(): UploadState {
  if (!given) return {};
  const { files, input, previews: before } = given;
  // A page may move them to an input of its form.
  const inputs = [input?.deref(), ...document.querySelectorAll<HTMLInputElement>("input[type=file]")];
  const holder = inputs.find((one) => one && signature(one.files) === files);
  const { validity, validationMessage } = inputs[0] ?? {};
  return {
    held: holder !== undefined,
    invalid: validity?.customError ? validationMessage : undefined,
    previews: previews().filter((element) => !before.has(element)).length,
  };
}
