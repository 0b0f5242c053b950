// Notes what the lines of an element depend on besides the element itself, such as a label elsewhere on the page.

/** A node with all that is in it, an id as "#id", or ANYTHING. */
export type Subject = Node | string;

/** For what can change without any sign, such as a field's value. It is asked again at every capture. */
export const ANYTHING = "*";

export interface Watch {
  subject: Subject;
  /** Without it, any change to the subject counts. */
  holds?: () => boolean;
}

let noted: Watch[] | undefined;

/** Gathers the watches of a walk in a list, if there is one. */
export function noteWatches<Result>(list: Watch[] | undefined, walk: () => Result): Result {
  noted = list;
  try {
    return walk();
  } finally {
    noted = undefined;
  }
}

export function dependOn(subject: Subject | null | undefined): void {
  if (subject) noted?.push({ subject });
}

export function dependOnId(id: string | null): void {
  if (id) noted?.push({ subject: `#${id}` });
}

/** Answers a question about a subject, which is asked again once that has changed. */
export function consult<Answer extends string | boolean>(subject: Subject | null, ask: () => Answer): Answer {
  const answer = ask();
  if (subject) noted?.push({ subject, holds: () => ask() === answer });
  return answer;
}
