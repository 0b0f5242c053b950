// What the worker itself reads of the browser's network events, and of the bodies behind them.

import { decodeBody } from "../../bodies";
import type { Attachment } from "../debugger/attachment";
import { ownSource } from "../debugger/source";
import type { Session } from "../session/sessions";

export type Headers = Record<string, string>;

export interface Answered {
  url: string;
  status: number;
  mimeType: string;
  headers: Headers;
  timing?: Record<string, number>;
}

export interface NetworkEvent {
  requestId: string;
  timestamp?: number;
  type?: string;
  frameId?: string;
  documentURL?: string;
  request?: { url: string; method: string; headers: Headers; hasPostData?: boolean; postData?: string };
  response?: Answered;
  redirectResponse?: Answered;
  /** Those of the events with extra information, which hold cookies. */
  headers?: Headers;
  encodedDataLength?: number;
  errorText?: string;
}

export function headerOf(headers: Headers | undefined, name: string): string | undefined {
  return Object.entries(headers ?? {}).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** The address by which the document that made a request is judged. */
export function senderOf(tab: Attachment, { documentURL = "", frameId }: NetworkEvent): string | null {
  return ownSource({ url: documentURL, origin: tab.worlds.originOf(frameId) }) ?? null;
}

/** What the person types into a tab that they have been handed has passed no command, so no mask knows it. */
export function isHandedOver(session: Session, tab: Attachment): boolean {
  return Boolean(session.held || session.unstored.help || session.personAtWork || tab.recorded);
}

function textOf(content: string, inBase64: boolean | undefined, mime: string): string | undefined {
  if (!inBase64) return content;
  const bytes = Uint8Array.from(atob(content), (char) => char.charCodeAt(0));
  return decodeBody(bytes, mime)?.text;
}

/** Undefined for a binary body. It throws if the browser has not kept it. */
export async function responseText(tab: Attachment, target: string | undefined, requestId: string, mime: string) {
  type Kept = { body: string; base64Encoded: boolean };
  const { body, base64Encoded } = await tab.send<Kept>("Network.getResponseBody", { requestId }, target);
  return textOf(body, base64Encoded, mime);
}

/** An answer that has not ended this long after its last data may be one that the page does not read. */
export const UNREAD_MS = 150;

/** What tells whether all of an answer has come. */
export interface Shape {
  mime: string;
  length?: string;
}

export function shapeOf({ mimeType, headers }: Answered): Shape {
  return { mime: mimeType, length: headerOf(headers, "content-length") };
}

/** The text of such an answer, or "" if it is binary. It throws unless all of it has come. */
export async function unreadText(tab: Attachment, target: string | undefined, requestId: string, shape: Shape) {
  type Buffered = { bufferedData: string };
  const { bufferedData } = await tab.send<Buffered>("Network.streamResourceContent", { requestId }, target);
  // During a capture, the browser keeps it and the page's process does not.
  const text =
    (bufferedData ? textOf(bufferedData, true, shape.mime) : await responseText(tab, target, requestId, shape.mime)) ??
    "";
  const size = bufferedData ? atob(bufferedData).length : new Blob([text]).size;
  if (String(size) !== shape.length) JSON.parse(text);
  return text;
}

/** What a request has sent. The browser leaves out the content of files. */
export async function requestText(tab: Attachment, target: string | undefined, requestId: string, mime: string) {
  type Kept = { postData: string; base64Encoded?: boolean };
  const { postData, base64Encoded } = await tab.send<Kept>("Network.getRequestPostData", { requestId }, target);
  return textOf(postData, base64Encoded, mime);
}
