// Values that the worker masks wherever else they turn up: in the console, a URL or a script's result.

import { MAX_SECRETS } from "../batch";
import { type Identity, identity } from "./identity";
import { parseMarkup } from "./masking/findings";
import { invalidSelector, secretsOfPage, takeTyped } from "./masking/found";

/** What the worker is told with each answer, and does not pass on. */
export interface DocumentReport extends Identity {
  secrets: string[];
  /** Secrets that have just been typed. They are kept longest. */
  typed: string[];
  /** Passwords that are words. They are masked only while a field holds them, since the next page may use the word. */
  words: string[];
  /** Passwords that the page shows as something else. A mask there would tell what they are. */
  ordinary: string[];
  /** A selector of the policy's that is not CSS. Only a browser can tell. */
  invalid?: string;
  /** The document has more secrets than these. */
  overflow: boolean;
}

export function documentReport(): DocumentReport {
  const { secrets, tokens, words, ordinary } = secretsOfPage();
  return {
    ...identity(),
    // Tokens are also masked by their names, so a page is read even if it has too many to remember.
    secrets: [...secrets, ...tokens].slice(0, MAX_SECRETS),
    typed: takeTyped(),
    words,
    ordinary,
    invalid: invalidSelector(),
    overflow: secrets.length > MAX_SECRETS,
  };
}

export type MarkupReport = Pick<DocumentReport, "secrets" | "words" | "overflow">;

/** The same for markup that no tab shows. */
export function markupReport(markup: string): MarkupReport {
  const { secrets, tokens, words, ordinary } = secretsOfPage(parseMarkup(markup));
  return {
    secrets: [...secrets, ...tokens].slice(0, MAX_SECRETS),
    words: [...words, ...ordinary],
    overflow: secrets.length > MAX_SECRETS,
  };
}
