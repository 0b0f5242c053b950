// Files selectors under a class of the elements that they match. An icon font has thousands, and to try
// each on each element would take far longer than the rest of a capture.

import { subjectClassesOf } from "../kept/selectors";

/** Fewer are tried sooner than looked up. */
const MIN_FILED = 40;

export interface Filed {
  /** In lower case, since a document in quirks mode ignores the case of classes. */
  byClass: Map<string, string[]>;
  rest: string[];
}

const filings = new WeakMap<string[], Filed>();

function file(selectors: string[]): Filed {
  const filed: Filed = { byClass: new Map(), rest: [] };
  for (const selector of selectors) {
    const classes = selectors.length >= MIN_FILED ? subjectClassesOf(selector) : undefined;
    if (!classes) filed.rest.push(selector);
    for (const name of new Set(classes?.map((one) => one.toLowerCase()))) {
      if (!filed.byClass.get(name)?.push(selector)) filed.byClass.set(name, [selector]);
    }
  }
  return filed;
}

/** The list must not change afterwards. */
export function filedByClass(selectors: string[]): Filed {
  const filed = filings.get(selectors) ?? file(selectors);
  filings.set(selectors, filed);
  return filed;
}
