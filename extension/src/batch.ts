// What the worker hands to the page script.

import type { PageCall } from "./protocol.gen";

export interface Batch {
  calls: PageCall[];
  /** The policy's. They come with every call that reads, so that no new document answers without them. */
  selectors: string[];
  /** That of the only document in which the calls may run. */
  token?: string;
}

/** The page script's error when it has another token, and so has run nothing. */
export const OTHER_DOCUMENT = "this is another document";
