// Tells a text from other bytes by its content. A type cannot be trusted, and what counts as binary is not masked.

const TEXT_TYPE = /^text\/|json|xml|javascript|csv|yaml|urlencoded/i;
/** So much of a body is searched for the name of its encoding. */
const HEAD = 1024;

function charsetOf(bytes: Uint8Array, mime: string): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  const head = /html|xml/i.test(mime) ? String.fromCharCode(...bytes.subarray(0, HEAD)) : "";
  return /(?:charset|encoding)=["']?([\w:.-]+)/i.exec(`${mime} ${head}`)?.[1];
}

function decodeAs(charset: string, bytes: Uint8Array): { text: string; charset?: string } | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    return { text: decoder.decode(bytes), charset: decoder.encoding === "utf-8" ? undefined : decoder.encoding };
  } catch {
    return undefined;
  }
}

/** Returns the text of a body, and its encoding unless that is UTF-8. */
export function decodeBody(bytes: Uint8Array, mime: string): { text: string; charset?: string } | undefined {
  const stated = charsetOf(bytes, mime);
  const isText = TEXT_TYPE.test(mime.split(";")[0] ?? "") && !/officedocument/.test(mime);
  const decoded =
    decodeAs(stated ?? "utf-8", bytes) ??
    (isText ? (decodeAs("utf-8", bytes) ?? decodeAs("windows-1252", bytes)) : undefined);
  // A PDF may be all ASCII, and a mask would shift its offsets.
  return decoded && (isText || !(decoded.text.includes("\0") || decoded.text.startsWith("%PDF-")))
    ? decoded
    : undefined;
}
