// What the look of a value says: whether a person could have meant it as a word, or a program made it.

/** A word is one that any page may use. A weak value may be a name or a number that a page shows. */
export type Strength = "word" | "weak" | "strong";

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

function isSpeakable(letters: string): boolean {
  return /[aeiouy]/i.test(letters) && !/[^aeiouy]{5}/i.test(letters);
}

export function strengthOf(value: string): Strength {
  if (/^\d{1,8}$/.test(value)) return "weak";
  const [, letters, digits] = /^([A-Za-z][a-z]{2,12})(\d{0,4})$/.exec(value) ?? [];
  if (!letters || !isSpeakable(letters)) return "strong";
  return digits ? "weak" : "word";
}

/** Tells a generated value from words, a name with a number, a date or a version. */
export function looksGenerated(value: string): boolean {
  const pieces = value.match(PIECES) ?? [];
  if (value.length < 8 || pieces.length === 0) return false;
  const changes = value.match(/[a-z]\d|\d(?=[a-z])/gi)?.length ?? 0;
  const odd = pieces.filter((piece) => piece.length < 3 || !isSpeakable(piece)).length;
  return changes >= 4 || (odd * 2 >= pieces.length && (changes > 0 || (value.length >= 16 && pieces.length >= 5)));
}

/** Whether a value was drawn from the whole keyboard, as no identifier is. Code and JSON have quotes, and prose has spaces. */
export function looksScrambled(value: string): boolean {
  if (value.length < 24 || /["'\n]|:\/\//.test(value) || value.split(" ").length > value.length / 10) return false;
  return (
    new Set(value.match(/[^\w\s./-]/g)).size >= 5 && /[a-z]/.test(value) && /[A-Z]/.test(value) && looksGenerated(value)
  );
}

const NO_PASSWORD =
  /\s|^\d{4}-\d\d-\d\d|^v?\d+\.\d+\.\d|^\d+-[a-z]+$|^[A-Z]+-\d+$|:\/\/|^\/|^[^@]+@[\w-]+\.[\w.]+$|\(\)$|^[$<{[].*[>}\]]$|[•●…]|\*{3}/;

/** Tells what may be a password from a word, a date, an address, or the dots that a page draws in its place. */
export function looksChosen(value: string): boolean {
  const isMixed = /\p{L}/u.test(value) && /[\d!#$%^&*+@]/.test(value);
  return value.length >= 6 && !NO_PASSWORD.test(value) && (isMixed || looksGenerated(value));
}
