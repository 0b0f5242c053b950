// What the extension's own pages share. Text reaches the DOM only as text.

import type { PageRequest, SessionView, State } from "./state";

/** Calls render with the state now and whenever it changes, also across a restart of the worker. It may be narrowed to one session. */
export function follow(render: (state: State) => void, session = ""): void {
  const port = chrome.runtime.connect({ name: session });
  port.onMessage.addListener(render);
  port.onDisconnect.addListener(() => setTimeout(() => follow(render, session), 500));
}

export function ask<Answer>(request: PageRequest): Promise<Answer | undefined> {
  return chrome.runtime.sendMessage(request);
}

export function part<Type extends HTMLElement>(selector: string, root: ParentNode = document): Type {
  const element = root.querySelector<Type>(selector);
  if (!element) throw new Error(`the page lacks ${selector}`);
  return element;
}

/** Fills the parts of root that describe a session. */
export function describeSession(root: ParentNode, session: SessionView): void {
  const { activity } = session;
  part(".name", root).textContent = session.name ? `${session.name} (${session.id})` : `Session ${session.id}`;
  part(".principal", root).textContent = session.principal;
  part(".site", root).textContent = session.site || "a blank page";
  part(".activity", root).textContent = activity
    ? `${activity.text}, at ${new Date(activity.at).toLocaleTimeString()}`
    : "nothing yet";
}

type Fill<Item> = (row: HTMLElement, item: Item) => void;

/** Shows a row for each item. Rows are kept between renders, so that the keyboard's focus stays where it is. */
export function showRows<T extends { id: string }>(list: string, template: string, items: T[], fill: Fill<T>): void {
  const rows = [...part(list).children] as HTMLElement[];
  for (const row of rows) if (!items.some(({ id }) => id === row.dataset.id)) row.remove();
  for (const item of items) {
    const fresh = () => part("li", part<HTMLTemplateElement>(template).content).cloneNode(true) as HTMLElement;
    const row = rows.find(({ dataset }) => dataset.id === item.id) ?? part(list).appendChild(fresh());
    row.dataset.id = item.id;
    fill(row, item);
  }
}
