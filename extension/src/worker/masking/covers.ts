// Keeps secrets, and sites that the policy denies, out of screenshots and PDFs.

import type { Covers, Survey } from "../../page/cover";
import type { Area } from "../../page/frames";
import type { Box, Command } from "../../protocol.gen";
import { within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { World } from "../debugger/world";
import { Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { checkDocument } from "./page-calls";

const FRAME_WAIT_MS = 5000;
/** Frames are read together, so each also waits for the others' turns. */
const TURN_MS = 50;
const MAX_DEPTH = 8;

interface Visitor {
  /** Takes the text of a frame as its parent sees it, and says whether that will do. */
  glance(text: string): boolean;
  /** It is told which of the frames inside could not, or may not, be read. */
  visit(world: World, survey: Survey, unread: number[], area: Area): Promise<unknown>;
}

type Viewport = Record<"offsetX" | "offsetY" | "pageX" | "pageY" | "zoom", number>;

const isPrint = ({ method }: Command): boolean => method === "Page.printToPDF";

export function isPicture(command: Command): boolean {
  return isPrint(command) || command.method === "Page.captureScreenshot";
}

/** To reach beyond the viewport the browser lays the page out anew, and any frame may then be anywhere. */
async function areaOf(tab: Attachment, [picture, ...others]: Command[]): Promise<Area> {
  const { clip, captureBeyondViewport } = (picture?.params ?? {}) as { clip?: Box; captureBeyondViewport?: boolean };
  if (!picture || others.length > 0 || isPrint(picture) || captureBeyondViewport) return "all";
  if (!clip) return "viewport";
  const { cssVisualViewport: view } = await tab.send<{ cssVisualViewport: Viewport }>("Page.getLayoutMetrics");
  const [x, y] = [clip.x / view.zoom - view.pageX + view.offsetX, clip.y / view.zoom - view.pageY + view.offsetY];
  const box = { x, y, width: clip.width / view.zoom, height: clip.height / view.zoom };
  return Object.values(box).every(Number.isFinite) ? box : "all";
}

/** Visits the frames in a picture, each after those inside it. */
async function walk(
  session: Session,
  tab: Attachment,
  visitor: Visitor,
  area: Area,
  frameId?: string,
  depth = 0,
): Promise<true> {
  const world = await tab.worlds.enter(frameId);
  const survey = await world.invoke<Survey>("survey", area, session.selectors);
  checkDocument(session, survey.report, await tab.worlds.identify(world, survey.report));
  const inner = async (number: number): Promise<true> => {
    const id = await tab.worlds.frameIn(world, number);
    if (!id || depth === MAX_DEPTH) throw new Error("the frame cannot be read");
    return walk(session, tab, visitor, area === "all" ? area : "viewport", id, depth + 1);
  };
  const frames = survey.frames.filter((number) => {
    const text = session.selectors.length === 0 ? survey.glanced[number] : undefined;
    return text === undefined || !visitor.glance(text);
  });
  const wait = FRAME_WAIT_MS + frames.length * TURN_MS;
  const read = await Promise.all(frames.map((number) => within(wait, inner(number))));
  const unread = frames.filter((_, i) => !read[i]);
  await visitor.visit(world, survey, unread, area);
  return true;
}

/** A document has one survey and one set of covers, so the pictures of a tab take turns. */
async function inTurn<Result>({ tabId }: Attachment, work: () => Promise<Result>): Promise<Result> {
  return await navigator.locks.request(`picture ${tabId}`, work);
}

export async function frameTexts(session: Session, tab: Attachment, picture: Command): Promise<string[]> {
  const texts: string[] = [];
  const glance = (text: string): boolean => texts.push(text) > 0;
  const visit: Visitor["visit"] = async (_, { text }) => texts.push(text);
  await inTurn(tab, async () => walk(session, tab, { glance, visit }, await areaOf(tab, [picture])));
  return texts;
}

/** Takes a picture with the secrets covered: those that the extension knows, and the daemon's. */
export function whileCovered<Result>(
  session: Session,
  tab: Attachment,
  commands: Command[],
  secrets: string[],
  capture: () => Promise<Result>,
): Promise<Result> {
  const print = commands.some(isPrint);
  const covered: World[] = [];
  const partlyRead = new Map<World, Area>();
  let [over, moved] = [false, false];
  // A frame is told only of the secrets that it already shows.
  const shownIn = (text: string) => [...session.secrets.foundIn(text), ...secrets.filter((one) => text.includes(one))];
  const visit: Visitor["visit"] = async (world, { text, hasOutside, intruded, onlyText }, frames, area) => {
    if (over) return; // it answered late, and its parent covered it whole
    moved ||= intruded;
    if (hasOutside) partlyRead.set(world, area);
    const texts = shownIn(text);
    if (onlyText && texts.length === 0) return;
    covered.push(world);
    await world.invoke("cover", { texts, frames, print } satisfies Covers);
  };
  return inTurn(tab, async () => {
    const [area] = await Promise.all([areaOf(tab, commands), session.sessions.cookies.load(true)]);
    const { navigations } = tab.worlds;
    try {
      await walk(session, tab, { glance: (text) => shownIn(text).length === 0, visit }, area);
      const picture = await capture();
      const intruders = [...partlyRead].map(([world, area]) =>
        within(FRAME_WAIT_MS, world.invoke("hasIntruder", area)),
      );
      // A frame that has moved into the picture, or a document that has arrived, was not told what to cover.
      moved ||= (await Promise.all(intruders)).some((found) => found !== false);
      if (!moved && (session.selectors.length === 0 || tab.worlds.navigations === navigations)) return picture;
      throw new Refused("not_found", "document_gone", "a frame changed while the picture was taken", "take it again");
    } finally {
      over = true;
      await within(FRAME_WAIT_MS, Promise.allSettled(covered.map((world) => world.invoke("uncover"))));
    }
  });
}
