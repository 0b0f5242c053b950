// Gives the page script the text of the style sheets that it may not read, from what the browser has loaded.
// The browser asks the server again for one that it may not cache.

import { ignore } from "../refusal";
import type { Context } from "./context";

const MAX_CHARS = 4_000_000;

interface Tree {
  frame: { id: string };
  resources: { url: string; failed?: boolean; canceled?: boolean }[];
  childFrames?: Tree[];
}

const framesIn = (tree: Tree): Tree[] => [tree, ...(tree.childFrames ?? []).flatMap(framesIn)];

/** A sheet that has failed to load has no rules. */
async function textOf(world: Context, url: string): Promise<string | undefined> {
  const { frameId } = world;
  const loaded = await world
    .send<{ content: string; base64Encoded: boolean }>("Page.getResourceContent", { frameId, url })
    .catch(ignore);
  if (loaded) return loaded.base64Encoded || loaded.content.length > MAX_CHARS ? undefined : loaded.content;
  const { frameTree } = await world.send<{ frameTree: Tree }>("Page.getResourceTree");
  const resources = framesIn(frameTree).find(({ frame }) => frame.id === frameId)?.resources;
  return resources?.some((one) => one.url === url && (one.failed || one.canceled)) ? "" : undefined;
}

export async function provideSheets(world: Context, addresses: string[]): Promise<void> {
  for (let wanted = addresses; wanted.length > 0; ) {
    const texts = await Promise.all(wanted.map(async (url) => [url, await textOf(world, url)]));
    const { value } = await world.run("invoke", [
      { value: "learnSheets" },
      { value: texts.filter(([, text]) => text !== undefined) },
    ]);
    wanted = JSON.parse(value as string);
  }
}
