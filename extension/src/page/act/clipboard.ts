/** Sends a clipboard event with data of its own, and says whether the page took it. The person's clipboard is not involved. */
export function clipboardEvent(target: Element, type: "paste" | "copy", clipboardData: DataTransfer): boolean {
  return !target.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** Editors take pasted text as it is, where typed text gets indented and its brackets closed. */
export function paste(target: Element, text: string, html?: string): boolean {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  if (html) data.setData("text/html", html);
  return clipboardEvent(target, "paste", data);
}
