import type { ScrollLimit } from "../../protocol.gen";
import { sleep, within } from "../../time";
import { nextFrame } from "../waits";

/** How long the end of the page must stay where it is, and how long pictures may take. */
const GROWTH_WAIT_MS = 300;
const PICTURE_WAIT_MS = 3000;

export async function scrollThrough({ maxHeight }: ScrollLimit): Promise<Record<string, never>> {
  const start = { left: scrollX, top: scrollY };
  const end = (): number => Math.min(document.documentElement.scrollHeight, maxHeight);
  for (let top = 0; top < end() && end() > innerHeight; top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await nextFrame();
    await nextFrame();
    if (top + innerHeight >= end()) await sleep(GROWTH_WAIT_MS);
  }
  const loading = [...document.images].filter((image) => !image.complete && image.checkVisibility());
  await within(PICTURE_WAIT_MS, Promise.allSettled(loading.map((image) => image.decode())));
  scrollTo({ ...start, behavior: "instant" });
  await nextFrame();
  return {};
}
