// The one script that runs in the page's own world, since only there can a timer's delay and a new closed shadow
// root be seen. It does nothing until the page script asks, and leaves nothing in place once an action is over.
// The page can hear it and lie through it, which changes only how long an action waits and what it reads again.

import { ROOT_ATTACHED, TIMER_ANSWER, TIMER_QUESTION, type TimerQuestion } from "./questions";

type Callback = (...args: unknown[]) => unknown;

/** A timer that is set this soon after one of the same delay has fired is the next turn of a loop. */
const SAME_TURN_MS = 20;
/** A loop that the input itself began is followed for this long. Any other may always have been running. */
const LOOP_MS = 700;
/** How long a worker has to answer a message that the input caused. */
const WORKER_MS = 400;
const FRAME_MS = 17;
const LATE_FRAME_MS = 100;

declare const Scheduler: { prototype: object };

/** Follows the timers that the page sets, until the first call of each, and tells of the roots that it attaches. */
class Watch {
  readonly dueById = new Map<unknown, number>();
  /** The timers that are not waited for, or may go on after that. */
  readonly lasting = new Set<unknown>();
  count = 0;
  private frameDue = Number.NEGATIVE_INFINITY;
  private readonly firedAt = new Map<number, number>();
  private readonly restorers: (() => void)[] = [];
  /** While a callback runs that stems from the input: when its loop stops being followed. */
  private loopEnd: number | undefined;

  constructor(readonly longestMs: number) {
    this.wrap(window, "setTimeout", (set, args) => this.set(set, args, false));
    this.wrap(window, "setInterval", (set, args) => this.noteLasting(this.set(set, args, true)));
    for (const name of ["clearTimeout", "clearInterval"]) {
      this.wrap(window, name, (clear, [id]) => {
        this.dueById.delete(id);
        this.lasting.delete(id);
        return clear(id);
      });
    }
    this.wrap(window, "requestAnimationFrame", (request, args) => this.requestFrame(request, args));
    this.wrap(Scheduler.prototype, "postTask", (post, args) => this.postTask(post, args));
    this.wrap(Worker.prototype, "postMessage", (post, args) => {
      if (this.followedUntil() > performance.now()) setTimeout(() => {}, WORKER_MS);
      return post(...args);
    });
    this.wrap(Element.prototype, "attachShadow", (attach, args) => {
      const root = attach(...args) as ShadowRoot;
      root.host.dispatchEvent(new Event(ROOT_ATTACHED));
      return root;
    });
  }

  private wrap(owner: object, name: string, wrapper: (original: Callback, args: unknown[]) => unknown): void {
    const original: Callback = Reflect.get(owner, name);
    // The page may have kept it, or wrapped it in turn.
    const apply = (_: Callback, self: unknown, args: unknown[]): unknown =>
      watch === this ? wrapper(original.bind(self), args) : original.apply(self, args);
    const proxy = new Proxy(original, { apply });
    Reflect.set(owner, name, proxy);
    this.restorers.push(() => Reflect.get(owner, name) === proxy && Reflect.set(owner, name, original));
  }

  /** Until when a loop that begins now is followed, or 0 if the input is not its cause. */
  private followedUntil(): number {
    return (
      this.loopEnd ??
      (window.event instanceof UIEvent || window.event?.type === "change" ? performance.now() + LOOP_MS : 0)
    );
  }

  /** Returns a callback that passes its cause on to the timers that it sets. */
  private traced(callback: Callback, loopEnd: number, before: () => void): Callback {
    const apply = (run: Callback, self: unknown, given: unknown[]): unknown => {
      before();
      this.loopEnd = loopEnd;
      try {
        return run.apply(self, given);
      } finally {
        this.loopEnd = undefined;
      }
    };
    return new Proxy(callback, { apply });
  }

  private set(set: Callback, args: unknown[], repeats: boolean): unknown {
    const [callback, wanted, ...rest] = args;
    const [now, delay, loopEnd] = [performance.now(), Math.max(Number(wanted) || 0, 0), this.followedUntil()];
    const loops = now - (this.firedAt.get(delay) ?? -SAME_TURN_MS) < SAME_TURN_MS && now + delay > loopEnd;
    this.count++;
    if (typeof callback !== "function" || delay > this.longestMs) return this.noteLasting(set(...args));
    const fire = (): void => {
      const at = performance.now();
      this.firedAt.set(delay, at);
      if (repeats && at + delay <= loopEnd) this.dueById.set(id, at + delay);
      else this.dueById.delete(id);
    };
    const id = set(this.traced(callback as Callback, loopEnd, fire), wanted, ...rest);
    if (loops) return this.noteLasting(id);
    this.dueById.set(id, now + delay);
    return id;
  }

  /** The first frame after the input is waited for in any case. */
  private requestFrame(request: Callback, args: unknown[]): unknown {
    const [[callback], due, loopEnd] = [args, performance.now() + FRAME_MS, this.followedUntil()];
    if (typeof callback !== "function" || due > loopEnd) return request(...args);
    if (this.loopEnd !== undefined) this.frameDue = due;
    const fire = (): void => {
      if (this.frameDue === due) this.frameDue = Number.NEGATIVE_INFINITY;
    };
    return request(this.traced(callback as Callback, loopEnd, fire));
  }

  private postTask(post: Callback, args: unknown[]): unknown {
    const delay = Number((args[1] as { delay?: unknown } | undefined)?.delay);
    const task = post(...args) as Promise<unknown>;
    if (!(delay > 0 && delay <= this.longestMs)) return task;
    this.dueById.set(task, performance.now() + delay);
    return task.finally(() => this.dueById.delete(task));
  }

  private noteLasting(id: unknown): unknown {
    this.lasting.add(id);
    return id;
  }

  /** In how many milliseconds the next timer or frame is due. A frame may have been cancelled, so it is not waited for long. */
  get nextMs(): number {
    const now = performance.now();
    const frame =
      now < this.frameDue + LATE_FRAME_MS ? Math.max(this.frameDue, now + FRAME_MS) : Number.POSITIVE_INFINITY;
    return [...this.dueById.values()].reduce((a, b) => Math.min(a, b), frame) - now;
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
    dispatchEvent(new CustomEvent(TIMER_ANSWER, { detail: `${watch.count} ${watch.nextMs} ${watch.lasting.size}` }));
  }
});
