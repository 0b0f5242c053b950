// Has the browser make the extension's world in frames of other processes. It numbers frames differently for that,
// so one can be named only by its address.

import { within } from "../../time";
import { ignore } from "../refusal";
import type { Context } from "./context";

export const FRAME_WAIT_MS = 1000;
/** With no more frames than this, going into all of them is quicker than finding the right ones. */
const FEW_FRAMES = 20;

export function injectInto(target: chrome.scripting.InjectionTarget): Promise<unknown> {
  return chrome.scripting.executeScript({ target, injectImmediately: true, func: () => {} });
}

interface Frames {
  /** The pages' own worlds. */
  pages(): Context[];
  isEntered(frameId: string): boolean;
}

export class Injections {
  private readonly wanted = new Set<string>();
  private latest: Promise<unknown> = Promise.resolve();
  private unsent: Promise<unknown> | undefined;

  constructor(
    private readonly tabId: number,
    private readonly frames: Frames,
  ) {}

  /** Frames that are asked for while one injection runs share the next. */
  into(frameId: string): Promise<unknown> {
    this.wanted.add(frameId);
    this.unsent ??= this.latest.then(() => {
      const lacking = new Set([...this.wanted].filter((id) => !this.frames.isEntered(id)));
      this.wanted.clear();
      this.unsent = undefined;
      // Any one frame that is stuck holds up an injection into all of them.
      this.latest = lacking.size > 0 ? within(FRAME_WAIT_MS, this.inject(lacking)) : Promise.resolve();
      return this.latest;
    });
    return this.unsent;
  }

  private async inject(lacking: Set<string>): Promise<unknown> {
    const { tabId } = this;
    const pages = this.frames.pages();
    const intoAll = () => injectInto({ tabId, allFrames: true });
    if (pages.length <= FEW_FRAMES) return intoAll();
    const addressOf = async (page: Context) => (await page.evaluate({ expression: "location.href" })).result.value;
    const [frames, ...addresses] = await Promise.all([
      chrome.webNavigation.getAllFrames({ tabId }),
      ...pages.filter(({ frameId }) => lacking.has(frameId)).map((page) => addressOf(page).catch(ignore)),
    ]);
    const chosen = frames?.filter(({ url }) => addresses.includes(url)) ?? [];
    // A frame may have changed its address meanwhile.
    if (!addresses.every((address) => chosen.some(({ url }) => url === address))) return intoAll();
    return injectInto({ tabId, frameIds: chosen.map(({ frameId }) => frameId) }).catch(intoAll);
  }
}
