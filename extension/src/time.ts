export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Stops waiting for work, which goes on, when the signal aborts. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    // While it has a listener, a signal may live as long as its session, and the result with it.
    void work.then(resolve, reject).then(() => signal.removeEventListener("abort", abort));
  });
}

/** The result of work, or undefined if that fails or takes longer. A page that is stuck never answers. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return unlessAborted(work, AbortSignal.timeout(ms)).catch(() => undefined);
}
