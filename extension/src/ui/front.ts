// The Agent Window's front page: what the agent is doing, while the person is elsewhere.

import { HEADLESS } from "../headless";
import { showControls } from "./controls";
import { answerForHand } from "./hand";
import { ask, describeSession, follow, part } from "./page";
import type { Picture } from "./state";

const PICTURE_MS = 1000;

const id = new URLSearchParams(location.search).get("session") ?? "";
const picture = part<HTMLImageElement>("#picture");
/** The page that the agent is on, and the one in the picture. */
let current = "";
let pictured: string | undefined;

function showPictureIfCurrent(): void {
  picture.hidden = pictured !== current;
}

follow((state) => {
  const session = state.sessions.find((candidate) => candidate.id === id);
  part("#live").hidden = !session;
  part("#ended").hidden = session !== undefined;
  if (!session) return;
  describeSession(document, session);
  showControls(document, session);
  document.title = `Agent Window: ${session.name ?? session.id}`;
  picture.alt = `What the agent sees: ${session.title}`;
  current = session.page;
  showPictureIfCurrent();
}, id);

async function refreshPicture(): Promise<void> {
  if (document.visibilityState === "visible") {
    const answer = await ask<Picture>({ kind: "picture", session: id, shown: pictured }).catch(() => undefined);
    if (answer && document.visibilityState === "visible") {
      picture.src = answer.source;
      pictured = answer.page;
      showPictureIfCurrent();
    }
  }
  setTimeout(refreshPicture, PICTURE_MS);
}

// No pictures are taken while nobody looks, so the last one grows old.
document.addEventListener("visibilitychange", () => {
  pictured = undefined;
  showPictureIfCurrent();
});

answerForHand();
addEventListener("click", ({ target }) => {
  if (!(target as Element).closest("button:not(#show)")) void ask({ kind: "show", session: id });
});
// Nobody sees a headless browser.
if (!HEADLESS) void refreshPicture();
