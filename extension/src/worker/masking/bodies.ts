// Masks the text of a request or an answer.

import { MASK } from "../../batch";
import type { DocumentReport, MarkupReport } from "../../page/secrets";
import type { Attachment } from "../debugger/attachment";
import type { World } from "../debugger/world";
import { Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { maskEncoded } from "./encoded";
import { checkDocument } from "./page-calls";
import { replaceSecrets, Spellings } from "./spellings";

const MARKUP = /^\s*<(!doctype html|!--|[a-z][\w-]*[\s/>])/i;

/** Masks what the session knows to be secret. */
export function maskKnown({ secrets }: Session, text: string): string {
  // A cookie is sought as it is, and JSON may escape its slashes.
  const plain = text.includes("\\/") ? text.replace(/\\./g, (pair) => (pair === "\\/" ? "/" : pair)) : text;
  const differs = plain !== text && secrets.foundIn(plain).length > secrets.foundIn(text).length;
  return maskEncoded(secrets.maskForeign(differs ? plain : text) as string, secrets.passwords);
}

/** Also masks what the tab's page now shows to be secret and, in markup, all that a page of it would have masked. */
export async function maskBody(session: Session, tab: Attachment, world: World, text: string, mime: string) {
  const report = await world.invoke<DocumentReport>("documentReport", undefined, session.selectors);
  checkDocument(session, report, await tab.worlds.identify(world, report));
  await session.sessions.cookies.load(true);
  if (!/html/i.test(mime) && !MARKUP.test(text.slice(0, 1000))) return maskKnown(session, text);

  const { secrets, words, overflow } = await world.invoke<MarkupReport>("markupReport", text);
  if (overflow) {
    const message = "the body has too many different texts to mask, so it is not read";
    throw new Refused("permission_denied", "too_many_secrets", message, "ask for a page that has fewer rows");
  }
  session.secrets.learn(secrets);
  const weak = words.map((word) => new Spellings(word));
  return replaceSecrets(maskKnown(session, text), weak, () => MASK);
}
