// The one script that runs in the page's own world, since only there can a timer's delay be seen. It
// does nothing until the page script asks, and leaves nothing in place once an action is over. The
// page can hear it and lie through it, which changes only how long an action waits.

import { TIMER_ANSWER, TIMER_QUESTION, type TimerQuestion } from "./questions";

type Callback = (...args: unknown[]) => unknown;
type Timing = "setTimeout" | "setInterval" | "clearTimeout" | "clearInterval";

/** A timer that is set this soon after one of the same delay has fired is the next turn of a loop. */
const SAME_TURN_MS = 20;

/** Follows the timers that the page sets, until the first call of each. */
class Watch {
  readonly dueById = new Map<unknown, number>();
  /** The timers that are not waited for, or may go on after that. */
  readonly lasting = new Set<unknown>();
  count = 0;
  private readonly firedAt = new Map<number, number>();
  private readonly restorers: (() => void)[] = [];

  constructor(readonly longestMs: number) {
    this.wrap("setTimeout", (set, args) => this.set(set, args));
    this.wrap("setInterval", (set, args) => this.noteLasting(this.set(set, args)));
    for (const name of ["clearTimeout", "clearInterval"] as const) {
      this.wrap(name, (clear, [id]) => {
        this.dueById.delete(id);
        this.lasting.delete(id);
        return clear(id);
      });
    }
  }

  private wrap(name: Timing, wrapper: (original: Callback, args: unknown[]) => unknown): void {
    const timing = window as unknown as Record<Timing, Callback>;
    const original = timing[name];
    // The page may have kept it, or wrapped it in turn.
    const apply = (_: Callback, self: unknown, args: unknown[]): unknown =>
      watch === this ? wrapper(original.bind(self), args) : original.apply(self, args);
    const proxy = new Proxy(original, { apply });
    Reflect.set(timing, name, proxy);
    this.restorers.push(() => timing[name] === proxy && Reflect.set(timing, name, original));
  }

  private set(set: Callback, args: unknown[]): unknown {
    const [callback, wanted, ...rest] = args;
    const [now, delay] = [performance.now(), Math.max(Number(wanted) || 0, 0)];
    const loops = now - (this.firedAt.get(delay) ?? -SAME_TURN_MS) < SAME_TURN_MS;
    this.count++;
    if (typeof callback !== "function" || delay > this.longestMs) return this.noteLasting(set(...args));
    const apply = (run: Callback, self: unknown, given: unknown[]): unknown => {
      this.dueById.delete(id);
      this.firedAt.set(delay, performance.now());
      return run.apply(self, given);
    };
    const id = set(new Proxy(callback as Callback, { apply }), wanted, ...rest);
    if (loops) return this.noteLasting(id);
    this.dueById.set(id, now + delay);
    return id;
  }

  private noteLasting(id: unknown): unknown {
    this.lasting.add(id);
    return id;
  }

  stop(): void {
    for (const restore of this.restorers) restore();
  }
}

let watch: Watch | undefined;

// A later copy of this script, after the debugger has returned, hears nothing.
addEventListener(TIMER_QUESTION, (event) => {
  event.stopImmediatePropagation();
  const { start, stop }: TimerQuestion = JSON.parse((event as CustomEvent<string>).detail);
  if (start || stop) {
    watch?.stop();
    watch = start ? new Watch(start.longestMs) : undefined;
  } else if (watch) {
    const next = [...watch.dueById.values()].reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
    dispatchEvent(
      new CustomEvent(TIMER_ANSWER, { detail: `${watch.count} ${next - performance.now()} ${watch.lasting.size}` }),
    );
  }
});
