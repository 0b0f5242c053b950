// Secrets in running text.

import { isLabelledSecret, mentionsSecret } from "./labels";

/** A value after a colon, or after a word for "is". */
const TOLD =
  /(?::\s|：|\s(?:is|ist|lautet|est|es|é|è|är|er|jest|—)\s|[是为為は는은])[\s:："'«„“「]{0,4}([!#-&(-~]{6,}?)[.,;)]?(?![!#-&(-~])/gu;
const CLAUSE = /[^\n,;.!?|，。；、]*$/u;
const EXPRESSION = /^[\w.]+[([]|^[a-z_]+\d?([._][a-z_]+\d?)+$/;

/** The secrets that a text names itself, as in "Passwort: …". */
export function toldIn(text: string): string[] {
  return [...text.matchAll(TOLD)].flatMap(({ 1: value = "", index }) => {
    const lead = text.slice(Math.max(index - 120, 0), index);
    const label = mentionsSecret(lead) ? (CLAUSE.exec(lead)?.[0] ?? "") : "";
    return !EXPRESSION.test(value) && isLabelledSecret(value, label) ? value : [];
  });
}
