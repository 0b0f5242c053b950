// Keeps secrets, and sites that the policy denies, out of screenshots and PDFs.

import type { Covers, Survey } from "../page/cover";
import type { Attachment } from "./attachment";
import type { Session } from "./claims";
import { knowCookies } from "./cookies";
import { hearAside, selectorsOf } from "./discretion";
import { ignore } from "./refusal";
import { secretsIn } from "./secrets";
import type { World } from "./world";

const FRAME_WAIT_MS = 5000;
const MAX_DEPTH = 8;

type Visit = (world: World, text: string, unread: number[]) => Promise<unknown>;

function inTime(work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    setTimeout(resolve, FRAME_WAIT_MS, false);
    work.then(
      () => resolve(true),
      () => resolve(false),
    );
  });
}

/** Visits a frame after those inside it. It is told which of them could not, or may not, be read. */
async function walk(session: Session, tab: Attachment, visit: Visit, frameId?: string, depth = 0): Promise<void> {
  const world = await tab.worlds.enter(frameId);
  const { aside, text, frames } = await world.invoke<Survey>("survey", undefined, selectorsOf(session));
  await hearAside(session, tab, world, aside);
  const inner = async (index: number): Promise<void> => {
    const id = await world.frameOf(index);
    if (!id || depth === MAX_DEPTH) throw new Error("the frame cannot be read");
    await walk(session, tab, visit, id, depth + 1);
  };
  const read = await Promise.all(Array.from({ length: frames }, (_, index) => inTime(inner(index))));
  await visit(
    world,
    text,
    [...read.keys()].filter((index) => !read[index]),
  );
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
  await knowCookies(true);
  try {
    await walk(session, tab, async (world, text, frames) => {
      if (over) return; // it answered late, and its parent covered it whole
      covered.push(world);
      // A frame is told only of the secrets that it already shows.
      const shown = [...secretsIn(session, text), ...texts.filter((secret) => text.includes(secret))];
      await world.invoke("cover", { texts: shown, frames, print } satisfies Covers);
    });
    return await capture();
  } finally {
    over = true;
    await inTime(Promise.all(covered.map((world) => world.invoke("uncover").catch(ignore))));
  }
}
