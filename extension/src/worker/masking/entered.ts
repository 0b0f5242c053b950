// The stored passwords that each principal has had entered. A page may show one long after its session has
// ended, so they are masked for all of that principal's sessions until the browser closes.

import { Spellings } from "./spellings";

const KEY = "entered passwords";
const MAX_EACH = 100;

interface Owner {
  link: string;
  principal: string;
}

function nameOf({ link, principal }: Owner): string {
  return `${link} ${principal}`;
}

export class EnteredPasswords {
  private readonly byOwner = new Map<string, Spellings[]>();

  /** Takes up what an earlier worker left in session storage. */
  load(stored: Record<string, string>): void {
    const owners: [string, string[]][] = JSON.parse(stored[KEY] ?? "[]");
    for (const [owner, passwords] of owners) {
      const spellings = passwords.map((password) => new Spellings(password));
      this.byOwner.set(owner, spellings);
    }
  }

  of(owner: Owner): Spellings[] {
    return this.byOwner.get(nameOf(owner)) ?? [];
  }

  /** Resolves once the password would outlast the worker. */
  add(owner: Owner, password: string): Promise<void> {
    const others = this.of(owner).filter(({ secret }) => secret !== password);
    this.byOwner.set(nameOf(owner), [...others, new Spellings(password)].slice(-MAX_EACH));
    const owners = Array.from(this.byOwner, ([name, all]) => [name, all.map(({ secret }) => secret)]);
    return chrome.storage.session.set({ [KEY]: JSON.stringify(owners) });
  }
}
