// The person's page: who is working, what waits for them, what agents may do, and what they did.

import { showAccess } from "./access";
import { showHistory } from "./history";
import { ask, follow, fromTemplate, listen, make, part, say, showRows } from "./page";
import { arm, showQuestion } from "./question";
import { type DaemonView, OVERVIEW_PORT, type PromptView, type State } from "./state";
import { showWorking } from "./working";

const questions = part("#questions");

function showQuestions({ prompts }: State): void {
  showRows(questions, fromTemplate("#question"), prompts, async (row, { id, late }, isNew) => {
    part(".left", row).hidden = late;
    part(".late", row).hidden = !late;
    const view = isNew && (await ask<PromptView>({ kind: "question", id }));
    if (!view) return;
    row.hidden = false;
    await showQuestion(row, id, view);
    arm(questions);
  });
  part("#nothing-waits").hidden = prompts.length > 0;
  document.title = prompts.length > 0 ? `(${prompts.length}) Your agents` : "Your agents";
}

/** Which questions there are, and where. */
function places(): string {
  return [...questions.querySelectorAll<HTMLElement>(".question")]
    .map((row) => `${row.dataset.id} ${row.offsetTop}`)
    .join();
}

function showDaemon(root: HTMLElement, daemon: DaemonView, alone: boolean): void {
  const { id, server, connected, overview } = daemon;
  say(".source", root, server ? `As the server ${server} tells it` : alone ? "" : "On this machine");
  const problems = connected
    ? (overview?.problems ?? [])
    : ["Grants and history are shown while its daemon is connected."];
  part(".problems", root).replaceChildren(...problems.map((problem) => make("li", "notice", problem)));
  part(".columns", root).hidden = !overview;
  if (!overview) return;
  showAccess(part(".access", root), id, overview);
  showHistory(part(".history", root), overview.history ?? []);
}

function showDaemons(daemons: DaemonView[]): void {
  showRows(part("#daemons"), fromTemplate("#daemon"), daemons, (root, daemon) => {
    try {
      showDaemon(root, daemon, daemons.length === 1);
    } catch {
      // A server can send anything, and that must not keep the person from the other daemons.
      part(".problems", root).replaceChildren(make("li", "notice", "What it sent cannot be shown."));
    }
  });
}

let stopWatching: (() => void) | undefined;

/** The daemons work for this page only while it is in sight. */
function watchIfSeen(): void {
  stopWatching?.();
  stopWatching = document.hidden ? undefined : listen(OVERVIEW_PORT, showDaemons);
}

follow((state) => {
  const before = places();
  showWorking(state);
  showQuestions(state);
  if (places() !== before) arm(questions);
});
document.addEventListener("visibilitychange", watchIfSeen);
watchIfSeen();

// The person may have changed the shortcut, or another extension may have had it first.
void chrome.commands.getAll().then((commands) => {
  const shortcut = commands.find(({ name }) => name === "pause")?.shortcut;
  say("#shortcut", document, shortcut);
});
