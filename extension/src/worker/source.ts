// The address by which a document is judged. Its origin will not do: in a sandbox that is "null".

import type { Identity } from "../page/identity";

export interface FrameTree {
  frame: { id: string; parentId?: string };
  childFrames?: FrameTree[];
}

const HTTP = /^https?:/;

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

export function parentIn({ frame, childFrames = [] }: FrameTree, frameId: string): string | undefined {
  return frame.id === frameId ? frame.parentId : childFrames.map((child) => parentIn(child, frameId)).find(Boolean);
}
