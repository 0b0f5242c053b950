// Waits for the page to finish reacting, but not for a page that never does.

import type { SettleArgs, Witnessed } from "../../protocol.gen";
import { forget } from "../memo";
import { afterFrame, later } from "../waits";
import { takeWitness, type Witness } from "./witness";

const LIMIT_MS = 600;
/** A page that changes in every frame for this long is animating. */
const BUSY_LIMIT_MS = 200;
/** Timers as short as this are over before the page is captured for the first time. */
const SHORT_TIMER_MS = 50;
/** Animations of these move or reveal things. A change of colour is not worth a wait. */
const REVEALING = /^(opacity|visibility|transform|translate|scale|height|maxHeight|width|left|right|top|bottom)$/;

function isArriving(animation: Animation, witness: Witness): boolean {
  const { effect } = animation;
  if (
    witness.animationsBefore.has(animation) ||
    animation.playState !== "running" ||
    !(effect instanceof KeyframeEffect)
  )
    return false;
  const brief = Number(effect.getComputedTiming().endTime) <= LIMIT_MS;
  return (
    brief && effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => REVEALING.test(property)))
  );
}

function firstEffect(witness: Witness, patienceMs: number): Promise<void> {
  return new Promise((resolve) => {
    later(resolve, patienceMs);
    witness.onChange = () => witness.hasSeenEffect && resolve();
  });
}

/** The daemon captures the page after each timer that changes it, or a message that comes and goes would be lost. */
async function awaitTimers(witness: Witness): Promise<void> {
  const { mutations } = witness;
  await witness.timers.await((dueInMs) => witness.mutations === mutations || dueInMs <= SHORT_TIMER_MS);
}

export async function settle({ patienceMs = 0, waitMs = 0, again = false }: SettleArgs): Promise<Witnessed> {
  const witness = takeWitness(again);
  if (witness.delivery !== "blocked") {
    if (waitMs > 0) await new Promise<void>((resolve) => later(resolve, waitMs));
    if (patienceMs > 0 && !witness.hasSeenEffect) await firstEffect(witness, patienceMs);
    await (again ? awaitTimers(witness) : witness.timers.await((dueInMs) => dueInMs <= SHORT_TIMER_MS));
  }
  const started = performance.now();
  for (let busy = true, first = true; busy; first = false) {
    const [mutations, scrolls] = [witness.mutations, witness.scrolls];
    await (first && !again && scrolls === 0 ? witness.awaitCalm() : afterFrame());
    const elapsed = performance.now() - started;
    const moving = witness.scrolls !== scrolls || document.getAnimations().some((a) => isArriving(a, witness));
    busy = moving ? elapsed < LIMIT_MS : witness.mutations !== mutations && elapsed < BUSY_LIMIT_MS;
  }
  forget();
  return witness.report();
}
