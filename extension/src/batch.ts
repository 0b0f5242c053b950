// What the worker and the page script agree on about a batch of calls.

import type { PageCall } from "./protocol.gen";

/** What stands for each secret. */
export const MASK = "•••";

/** How many different secrets a document may have. One with more is not read. */
//bsk:limit page
export const MAX_SECRETS = 2000;

export interface Batch {
  calls: PageCall[];
  /** The policy's. They come with every call that reads, so that no new document answers without them. */
  selectors: string[];
  /** That of the only document in which the calls may run. */
  token?: string;
}

/** The page script's error when it has another token, and so has run nothing. */
export const OTHER_DOCUMENT = "this is another document";
