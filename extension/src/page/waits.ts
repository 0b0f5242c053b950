// Waits for the page's frames and tasks. The script's own timers go through here, so that any
// others can be told to be the page's.

/** Frame callbacks and timers that are older than this have had their turn, or are not about to. */
const PLAN_MS = 35;
const NO_FRAME_MS = 100;

declare const scheduler: { postTask(task: () => void, options?: { priority: "background" }): Promise<void> };

/** How many frame callbacks and timers we have asked for. */
const own = { frames: 0, timers: 0 };
let plans = { count: 0, since: Number.NEGATIVE_INFINITY };
let comingFrame: Promise<void> | undefined;
let comingIdleness: Promise<void> | undefined;

export function later(callback: () => void, ms = 0): number {
  own.timers++;
  return window.setTimeout(callback, ms);
}

function onFrame(callback: () => void): number {
  own.frames++;
  return requestAnimationFrame(callback);
}

/** Resolves at the next frame, or soon in any case: a frame that is out of view gets none. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    onFrame(resolve);
    later(resolve, NO_FRAME_MS);
  });
}

/** Resolves once the page's own callbacks for the next frame have run too. */
export function afterFrame(): Promise<void> {
  comingFrame ??= nextFrame().then(() => {
    comingFrame = undefined;
    return scheduler.postTask(() => {});
  });
  return comingFrame;
}

/** Resolves once the page has no task left to run. */
function idleness(): Promise<void> {
  const end = (): void => {
    comingIdleness = undefined;
  };
  comingIdleness ??= scheduler.postTask(end, { priority: "background" });
  return comingIdleness;
}

/** How many timers others have set. All worlds number those from one series, and frame callbacks from another. */
export function countPagesTimers(): number {
  const timer = later(() => {});
  clearTimeout(timer);
  return timer - own.timers;
}

/** Whether the page has lately asked for a frame or a timer. */
function hasPlans(): boolean {
  const frame = onFrame(() => {});
  cancelAnimationFrame(frame);
  const count = frame - own.frames + countPagesTimers();
  if (count !== plans.count) plans = { count, since: performance.now() };
  return performance.now() - plans.since < PLAN_MS;
}

/** Resolves after the next frame, or sooner if the page is idle and has nothing planned for it. */
export function lull(needsFrame: () => boolean): Promise<void> {
  const frame = afterFrame();
  return Promise.race([frame, idleness().then(() => (needsFrame() || hasPlans() ? frame : undefined))]);
}
