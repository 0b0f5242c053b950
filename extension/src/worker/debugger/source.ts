// The address by which a document is judged. Its origin will not do: in a sandbox that is "null".

import type { Identity } from "../../page/identity";
import type { Context } from "./context";

type FrameTree = { frame: { id: string; parentId?: string }; childFrames?: FrameTree[] };

export const HTTP = /^https?:/;

/** A document's own address, or else the site that made it, as for a blob or a blank frame. */
export function ownSource({ url, origin }: Pick<Identity, "url" | "origin">): string | undefined {
  if (HTTP.test(url)) return url;
  const site = [origin, URL.parse(url)?.origin ?? ""].find((candidate) => HTTP.test(candidate));
  return site && `${site}/`;
}

/** For a tab's document that has no source of its own: "" if no site made it, and null if that cannot be told. */
export function openersSource({ url, referrer, hasOpener }: Identity): string | null {
  if (url.startsWith("chrome-error:")) return "";
  if (HTTP.test(referrer)) return referrer;
  return url.startsWith("about:blank") && !referrer && !hasOpener ? "" : null;
}

export async function parentOf(world: Context): Promise<string> {
  const search = ({ frame, childFrames = [] }: FrameTree): string | undefined =>
    frame.id === world.frameId ? frame.parentId : childFrames.map(search).find(Boolean);
  const parentId = search((await world.send<{ frameTree: FrameTree }>("Page.getFrameTree")).frameTree);
  if (!parentId) throw new Error("the frame is gone");
  return parentId;
}

/** The address that a parent gave its frame. A page there may have replaced itself with one that names no site. */
export async function requestedSource(parent: Context, frameId: string): Promise<string | undefined> {
  const { backendNodeId } = await parent.send<{ backendNodeId: number }>("DOM.getFrameOwner", { frameId });
  const owner = await parent.resolve(backendNodeId);
  const { value } = await parent.run("frameAddress", [owner]).finally(() => parent.release(owner));
  return ownSource({ url: String(value), origin: "" });
}
