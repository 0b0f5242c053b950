// A question for the person. Closing the window refuses.

import { within } from "../time";
import { ask, follow, part } from "./page";
import { arm, showQuestion } from "./question";
import type { PromptView } from "./state";

/** Leaves room for a title bar, which a window manager may not count. */
const MARGIN = 32;
const ROUNDS = 3;
const RESIZE_MS = 500;

const id = new URLSearchParams(location.search).get("id") ?? "";

const heightOf = (selector: string): number => part(selector).getBoundingClientRect().height;

/** Gives the window the height of its question, as far as the screen allows. A new window's first measures may be off. */
async function fitWindow(): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const { id: windowId = -1, top = 0, height: outer = 0 } = await chrome.windows.getCurrent();
    const lack = Math.ceil(heightOf("main > div") - heightOf("main"));
    const height = Math.min(outer + lack, screen.availHeight - 2 * MARGIN);
    if (height === outer) return;
    const lowest = ((screen as { availTop?: number }).availTop ?? 0) + screen.availHeight - MARGIN - height;
    const resized = new Promise((done) => addEventListener("resize", done, { once: true }));
    await chrome.windows.update(windowId, top > lowest ? { height, top: lowest } : { height });
    // A window manager may keep the size, and a covered window hears of none.
    if (!(await within(RESIZE_MS, resized))) return;
  }
}

async function render(view: PromptView): Promise<void> {
  document.title = `bsk: ${view.title}`;
  await showQuestion(document.body, id, view);
  await fitWindow().finally(() => arm(document.body));
}

addEventListener("keydown", (event) => event.key === "Escape" && part("#refuse").click());
void ask<PromptView>({ kind: "question", id }).then((view) => view && render(view));
// A question ends with the worker that asked it.
follow((state) => state.prompts.some((prompt) => prompt.id === id && !prompt.late) || close());
