// Gets an address of the document's own origin, as the page itself could.

import { decodeBody } from "../bodies";
import type { FetchAnswer } from "../protocol.gen";

const MAX_BYTES = 16 << 20;
const BASE64_PIECE = 3 << 13;

let running = new AbortController();

export function abortFetch(): void {
  running.abort();
}

async function bytesOf({ body }: Response): Promise<Uint8Array | undefined> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (const reader = body?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    size += value.length;
    if (size > MAX_BYTES) return undefined;
    chunks.push(value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function base64Of(bytes: Uint8Array): string {
  let encoded = "";
  for (let at = 0; at < bytes.length; at += BASE64_PIECE)
    encoded += btoa(String.fromCharCode(...bytes.subarray(at, at + BASE64_PIECE)));
  return encoded;
}

export async function fetchOwn(url: string): Promise<FetchAnswer> {
  const own = new AbortController();
  running = own;
  try {
    const response = await fetch(url, {
      mode: "same-origin",
      credentials: "same-origin",
      redirect: "manual",
      cache: "no-cache",
      headers: { Accept: "application/json, text/plain, */*" },
      signal: own.signal,
    });
    if (response.type === "opaqueredirect") return { redirects: true };
    const { status, headers } = response;
    const mime = headers.get("content-type") ?? "";
    if (/^(text\/event-stream|multipart\/x-mixed-replace)/i.test(mime)) return { status, mime, failure: "endless" };
    const bytes = Number(headers.get("content-length")) > MAX_BYTES ? undefined : await bytesOf(response);
    if (!bytes) return { status, mime, failure: "too_large" };
    const decoded = decodeBody(bytes, mime) ?? { binary: true, data: base64Of(bytes) };
    return { status, mime, size: bytes.length, ...decoded };
  } catch {
    return { failure: "network" };
  } finally {
    own.abort();
  }
}
