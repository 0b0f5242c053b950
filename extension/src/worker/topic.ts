/** Lets one part react to another without being known to it. */
export class Topic<Args extends unknown[] = []> {
  private readonly listeners: ((...args: Args) => void)[] = [];

  subscribe(listener: (...args: Args) => void): void {
    this.listeners.push(listener);
  }

  publish(...args: Args): void {
    for (const listener of this.listeners) listener(...args);
  }
}
