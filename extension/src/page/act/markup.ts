// The marks that a rich editor turns into formatting as they are typed, such as "## " and "**bold**".

const LEADING = /^(\d{1,3}[.)]|[^\p{L}\p{N}\s]{1,6}) /u;
const PAIRED = /(?<![\p{L}\p{N}])([*_`~]{1,3})(\S(?:.{0,200}?\S)?)\1(?![\p{L}\p{N}])/gu;

/** The mark at the start of a text that may begin a heading, a list or a quotation, with its space. */
export function leadingMark(text: string): string | undefined {
  return LEADING.exec(text)?.[0];
}

export function withoutPairedMarks(text: string): string {
  return text.replace(PAIRED, "$2");
}

/** Changes when an editor formats something, and not when it only takes or refuses a letter. */
export function structureOf(editor: Element): string {
  return Array.from(editor.querySelectorAll(":not(br)"), (part) => part.localName).join();
}
