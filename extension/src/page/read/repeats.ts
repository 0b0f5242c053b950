// What of a control's content its name has already said.

import type { Item, Line } from "../../protocol.gen";
import { lettersOf, sameWords } from "../text";

/** Leaves out the texts of each line that has none but what a name has said. */
export function withoutRepeats(lines: Line[], name: string): Line[] {
  return lines.flatMap((line) => {
    const controls = line.items.filter((part) => part.node);
    const repeats = (part: Item): boolean => !part.states && !part.cells && isRepeatedIn(name, part);
    if (line.frame || !line.items.every((part) => part.node || repeats(part))) return line;
    return controls.length > 0 ? { ...line, items: controls } : [];
  });
}

function isRepeatedIn(name: string, { role, name: text = "" }: Item): boolean {
  const isText = role === undefined || role === "heading";
  return sameWords(text, name) || (isText && ` ${name.replace(/[,:;] /g, " ")} `.includes(` ${text} `));
}

export function isSaidIn(name: string, text: string): boolean {
  const said = lettersOf(name);
  return text.split(/\s/).every((word) => said.includes(lettersOf(word)));
}
