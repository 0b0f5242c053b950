// Keeps secrets, and sites that the policy denies, out of screenshots and PDFs.

import type { Covers, Survey } from "../../page/cover";
import { within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { World } from "../debugger/world";
import { Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { checkDocument } from "./page-calls";

const FRAME_WAIT_MS = 5000;
const MAX_DEPTH = 8;

type Visit = (world: World, text: string, unread: number[]) => Promise<unknown>;

/** Visits a frame after those inside it. It is told which of them could not, or may not, be read. */
async function walk(session: Session, tab: Attachment, visit: Visit, frameId?: string, depth = 0): Promise<true> {
  const world = await tab.worlds.enter(frameId);
  const { report, text, frames } = await world.invoke<Survey>("survey", undefined, session.selectors);
  checkDocument(session, report, await tab.worlds.identify(world, report));
  const inner = async (index: number): Promise<true> => {
    const id = await world.frameOf(index);
    if (!id || depth === MAX_DEPTH) throw new Error("the frame cannot be read");
    return walk(session, tab, visit, id, depth + 1);
  };
  const indexes = [...Array(frames).keys()];
  const read = await Promise.all(indexes.map((index) => within(FRAME_WAIT_MS, inner(index))));
  const unread = indexes.filter((index) => !read[index]);
  await visit(world, text, unread);
  return true;
}

export async function frameTexts(session: Session, tab: Attachment): Promise<string[]> {
  const texts: string[] = [];
  await walk(session, tab, async (_, text) => texts.push(text));
  return texts;
}

/** Takes a picture with the secrets covered: those that the extension knows, and the daemon's. */
export async function whileCovered<Result>(
  session: Session,
  tab: Attachment,
  { texts, print }: Omit<Covers, "frames">,
  capture: () => Promise<Result>,
): Promise<Result> {
  const covered: World[] = [];
  let over = false;
  await session.sessions.cookies.load(true);
  const { navigations } = tab.worlds;
  try {
    await walk(session, tab, async (world, text, frames) => {
      if (over) return; // it answered late, and its parent covered it whole
      covered.push(world);
      // A frame is told only of the secrets that it already shows.
      const shown = [...session.secrets.foundIn(text), ...texts.filter((secret) => text.includes(secret))];
      await world.invoke("cover", { texts: shown, frames, print } satisfies Covers);
    });
    const picture = await capture();
    // A document that arrived meanwhile has not been told what to cover.
    if (session.selectors.length === 0 || tab.worlds.navigations === navigations) return picture;
    throw new Refused("not_found", "document_gone", "a frame changed while the picture was taken", "take it again");
  } finally {
    over = true;
    await within(FRAME_WAIT_MS, Promise.allSettled(covered.map((world) => world.invoke("uncover"))));
  }
}
