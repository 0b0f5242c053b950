// Draws a question, in its own window or on the person's page.

import type { AskedRequest, AskedSite } from "../protocol.gen";
import { ask, claimedName, make, part, say } from "./page";
import type { PromptView } from "./state";

/** A click that was meant for whatever was here before must not agree. */
const ARMING_MS = 400;

const arming = new WeakMap<HTMLElement, ReturnType<typeof setTimeout>>();

/** Lets the ways to agree under root be used, a moment from now. Call it whenever they may have moved. */
export function arm(root: HTMLElement): void {
  const enable = (on: boolean): void => {
    for (const button of root.querySelectorAll<HTMLButtonElement>(".agree")) button.disabled = !on;
  };
  enable(false);
  clearTimeout(arming.get(root));
  arming.set(root, setTimeout(enable, ARMING_MS, true));
}

export function levelTag(write: boolean | undefined): HTMLElement {
  return write ? make("span", "tag change", "Read and change") : make("span", "tag", "Read");
}

function siteRow({ site, write }: AskedSite): HTMLElement {
  return make("li", "", make("strong", "", site), levelTag(write));
}

function requestBox({ method, path, fields, more }: AskedRequest): HTMLElement {
  const rows = (fields ?? []).flatMap(({ name, value }) => [
    make("dt", "", name),
    make("dd", value ? "" : "muted", value || "(empty)"),
  ]);
  const box = make("div", "scrolls", make("p", "", make("strong", "", method), " ", path), make("dl", "", ...rows));
  if (more) box.append(make("p", "muted", more === 1 ? "and 1 more field" : `and ${more} more fields`));
  return box;
}

function countDown(root: HTMLElement, until: number): void {
  const seconds = Math.max(0, Math.round((until - Date.now()) / 1000));
  part(".left", root).textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  setTimeout(() => root.isConnected && countDown(root, until), 1000);
}

/** Fills root, and returns once its picture has its size. The ways to agree still need arming. */
export async function showQuestion(root: HTMLElement, id: string, view: PromptView): Promise<void> {
  const { asker, picture = "", request, sites } = view;
  const reply = (choice?: string): void => {
    void ask({ kind: "reply", id, reply: { choice, note: part<HTMLInputElement>(".note", root).value } });
  };
  const facts = [
    ["Runs as", `${asker.principal}, session ${asker.id}`, "principal"],
    ["Calls itself", claimedName(asker), "claim"],
    ["Its task", asker.task === view.words ? "" : asker.task, "claim"],
    ["Site", sites?.length ? "" : view.site || "a blank page", "site"],
  ];
  const rows = facts.flatMap(([label = "", text, name = ""]) =>
    text ? [make("dt", "", label), make("dd", name, text)] : [],
  );
  part(".facts", root).append(...rows);
  say(".title", root, view.title);
  say(".detail", root, view.detail);

  // What bsk knows comes before the agent's words, which cannot push it out of sight.
  const figure = (name: string, caption: string, content: HTMLElement) =>
    make("figure", name, make("figcaption", "muted", caption), content);
  const evidence = part(".evidence", root);
  if (sites?.length) part(".detail", root).before(make("ul", "sites", ...sites.map(siteRow)));
  if (request) evidence.append(figure("request", "It would send", requestBox(request)));
  if (view.words) evidence.append(figure("said", "The agent says", make("blockquote", "scrolls", view.words)));
  const image = Object.assign(make("img", "picture"), { alt: "The page, as the agent sees it" });
  if (/^data:image\/(png|jpeg);base64,/.test(picture)) evidence.append(Object.assign(image, { src: picture }));

  part(".helping", root).hidden = !view.helping;
  part(".show", root).onclick = () => ask({ kind: "show", session: asker.id });
  if (view.helping) say(".refuse", root, "Decline");
  part(".refuse", root).onclick = () => reply();
  for (const choice of view.choices) {
    const button = Object.assign(make("button", "agree", choice.label), { disabled: true });
    button.dataset.choice = choice.id;
    button.onclick = () => reply(choice.id);
    part(".choices", root).append(button);
  }
  countDown(root, view.until);
  if (image.src && !image.complete) await new Promise((done) => Object.assign(image, { onload: done, onerror: done }));
}
