// What the extension's own pages share. Text reaches the DOM only as text.

import { type PageRequest, type SessionView, STATE_PORT, type State } from "./state";

const RECONNECT_MS = 500;

/** Listens on one of the worker's ports, also across a restart of the worker. Returns a way to stop. */
export function listen<Message>(name: string, hear: (message: Message) => void): () => void {
  let port: chrome.runtime.Port;
  let retry: ReturnType<typeof setTimeout> | undefined;
  const connect = (): void => {
    port = chrome.runtime.connect({ name });
    port.onMessage.addListener(hear);
    port.onDisconnect.addListener(() => (retry = setTimeout(connect, RECONNECT_MS)));
  };
  connect();
  return () => {
    clearTimeout(retry);
    port.disconnect();
  };
}

/** Calls render with the state now and whenever it changes. It may be narrowed to one session. */
export function follow(render: (state: State) => void, session = ""): void {
  listen(STATE_PORT + session, render);
}

export function ask<Answer>(request: PageRequest): Promise<Answer | undefined> {
  return chrome.runtime.sendMessage(request);
}

export function part<Type extends HTMLElement>(selector: string, root: ParentNode = document): Type {
  const element = root.querySelector<Type>(selector);
  if (!element) throw new Error(`the page lacks ${selector}`);
  return element;
}

/** Takes out the marks with which a page or an agent could reorder the words around its own. */
function plain(text: string): string {
  return String(text).replace(/\p{Bidi_Control}/gu, "");
}

/** Sets the text of a part, and hides it if there is none. A text that stays keeps its selection. */
export function say(selector: string, root: ParentNode, text = ""): void {
  const element = part(selector, root);
  if (element.textContent !== plain(text)) element.textContent = plain(text);
  element.hidden = !text;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...content.map((each) => (each instanceof Node ? each : plain(each))));
  return element;
}

/** A time of day, with its date unless that is today. */
export function when(ms: number): string {
  const today = new Date(ms).toDateString() === new Date().toDateString();
  const day = today ? {} : ({ month: "short", day: "numeric" } as const);
  return new Date(ms).toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

/** What an agent calls itself and its session. */
export function claimedName({ harness, name }: Pick<SessionView, "harness" | "name">): string {
  return [harness, name].filter(Boolean).join(": ");
}

/** Fills the parts of root that describe a session. */
export function describeSession(root: ParentNode, session: SessionView): void {
  const { activity } = session;
  say(".name", root, claimedName(session) || "An agent");
  say(".principal", root, `${session.principal}, session ${session.id}`);
  say(".site", root, session.site || "a blank page");
  say(".activity", root, activity ? `${activity.text}, at ${when(activity.at)}` : "nothing yet");
}

/** Makes rows from a template of the page. */
export function fromTemplate(selector: string): () => HTMLElement {
  return () => part<HTMLTemplateElement>(selector).content.firstElementChild?.cloneNode(true) as HTMLElement;
}

/** Shows a row for each item. Rows are kept between renders, so that the keyboard's focus stays where it is. */
export function showRows<Item extends { id: string }>(
  list: HTMLElement,
  fresh: () => HTMLElement,
  items: Item[],
  fill: (row: HTMLElement, item: Item, isNew: boolean) => void,
): void {
  const rows = new Map([...list.children].map((row) => [(row as HTMLElement).dataset.id, row as HTMLElement]));
  const wanted = new Set<string | undefined>(items.map(({ id }) => id));
  for (const [id, row] of rows) {
    if (wanted.has(id)) continue;
    // Not to the next row's button, which a key that is still down would press.
    if (row.contains(document.activeElement)) Object.assign(list, { tabIndex: -1 }).focus({ preventScroll: true });
    row.remove();
  }
  items.forEach((item, index) => {
    const row = rows.get(item.id) ?? fresh();
    row.dataset.id = item.id;
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    fill(row, item, !rows.has(item.id));
  });
}
