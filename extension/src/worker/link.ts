import { type Dispatch, type Events, type Message, PROTOCOL, type Request, type Welcome } from "../protocol.gen";
import type { LinkStatus } from "../ui/state";
import { claims, type Session } from "./claims";
import { ignore, type Job, Refused, refusalOf } from "./refusal";
import { post } from "./secrets";
import { Topic } from "./topic";

// Traffic on a WebSocket keeps the worker alive if it comes at least every 30 seconds.
const HEARTBEAT_MS = 15_000;
const FIRST_RETRY_MS = 100;
/** The daemon hangs up on a message that is twice as large, which would fail every session's commands. */
const MAX_MESSAGE_MIB = 64;
const TOO_LARGE = new Refused(
  "cdp_failed",
  "reply_too_large",
  `the browser's answer is over ${MAX_MESSAGE_MIB} MiB`,
  "ask for less: a part of the value, or a picture of one element",
);

export type Serve = (link: Link, request: Request, job: Job) => Promise<unknown>;

/** A failure to connect that the person should hear of. */
export class LinkFailure extends Error {
  constructor(readonly state: LinkStatus["state"]) {
    super(state);
  }
}

/** A connection to one daemon. It reconnects until it is stopped, or the worker ends. */
export abstract class Link {
  status: LinkStatus = { state: "waiting" };
  stopped = false;
  readonly changed = new Topic();

  protected abstract readonly longestRetryMs: number;
  private socket: WebSocket | undefined;
  private running = false;
  private call = new AbortController();

  /** The id is LOCAL_LINK, or a server's address. */
  constructor(readonly id: string) {}

  /** Opens a socket to the daemon. */
  protected abstract dial(): Promise<WebSocket>;
  protected abstract greet(socket: WebSocket, sessions: string[]): Promise<Welcome>;

  /** Whether to keep the worker awake for the daemon's return. Otherwise the alarm wakes it. */
  protected expectsDaemon(): boolean {
    return this.sessions().length > 0;
  }

  sessions(): Session[] {
    return claims.all().filter((session) => session.link === this.id);
  }

  start(serve: Serve): void {
    if (this.running) return;
    this.running = true;
    void this.keepConnected(serve);
  }

  /** Ends the link for good. No request is served after this. */
  stop(): void {
    this.stopped = true;
    this.hangUp();
  }

  /** Drops the connection, if there is one. No request that came on it is served after this. */
  protected hangUp(): void {
    this.call.abort();
  }

  /** Tells the daemon, if it is there. */
  emit<Name extends keyof Events>(event: Name, session: string | undefined, data: Events[Name]): void {
    if (this.socket) send(this.socket, { event, session, data });
  }

  private async keepConnected(serve: Serve): Promise<void> {
    for (let delay = FIRST_RETRY_MS; !this.stopped; delay = Math.min(delay * 2, this.longestRetryMs)) {
      try {
        await this.connect(serve);
        delay = FIRST_RETRY_MS;
        this.setStatus({ state: "waiting" });
      } catch (error) {
        this.setStatus({ state: error instanceof LinkFailure ? error.state : "waiting" });
      }
      // Any extension call keeps the worker awake.
      if (this.expectsDaemon()) await chrome.runtime.getPlatformInfo();
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }

  /** Serves one connection until it closes. */
  private async connect(serve: Serve): Promise<void> {
    await claims.loaded;
    const socket = await this.dial();
    try {
      const sessions = this.sessions().map((session) => session.id);
      const welcome = await this.greet(socket, sessions);
      if (this.stopped) return;
      const compatible = welcome.protocol === PROTOCOL;
      this.socket = socket;
      this.call = new AbortController();
      this.setStatus({ state: compatible ? "connected" : "mismatch", daemonVersion: welcome.daemonVersion });
      await converse(socket, this.call.signal, async (request, job) => {
        if (!compatible) throw new Refused("version_too_old", "", "the extension and the daemon differ in version");
        return serve(this, request, job);
      });
    } finally {
      this.socket = undefined;
      socket.close();
    }
  }

  private setStatus(status: LinkStatus): void {
    if (status.state === this.status.state) return;
    this.status = status;
    this.changed.publish();
  }
}

function send(socket: WebSocket, message: Message, answering?: Request, dispatch: Dispatch = "not_sent"): void {
  post(message, answering, (text) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    if (fits(text)) socket.send(text);
    else if (answering)
      socket.send(JSON.stringify({ id: message.id, error: refusalOf(TOO_LARGE, dispatch) } satisfies Message));
  });
}

function fits(text: string): boolean {
  const limit = MAX_MESSAGE_MIB << 20;
  return text.length * 3 <= limit || (text.length <= limit && new Blob([text]).size <= limit);
}

function converse(
  socket: WebSocket,
  hungUp: AbortSignal,
  serve: (request: Request, job: Job) => Promise<unknown>,
): Promise<void> {
  const running = new Map<number, AbortController>();
  let heard = true;

  socket.onmessage = async ({ data }: MessageEvent<string>) => {
    heard = true;
    const request: Request = JSON.parse(data);
    if (request.cancel) running.get(request.cancel)?.abort();
    const { id } = request;
    if (!id) return void (request.op && serve(request, { signal: hungUp, dispatch: "not_sent" }).catch(ignore));
    const controller = new AbortController();
    running.set(id, controller);
    const job: Job = { signal: controller.signal, dispatch: "not_sent" };
    try {
      send(socket, { id, data: await serve(request, job) }, request, job.dispatch);
    } catch (error) {
      send(socket, { id, error: refusalOf(error, job.dispatch) }, request, job.dispatch);
    } finally {
      running.delete(id);
    }
  };

  return new Promise((resolve) => {
    const end = (): void => {
      socket.onmessage = null;
      clearInterval(heartbeat);
      for (const controller of running.values()) controller.abort();
      resolve();
    };
    const heartbeat = setInterval(() => {
      if (!heard) return end();
      heard = false;
      // Not through send: what is posted there can wait for a busy browser for longer than a beat.
      socket.send(JSON.stringify({} satisfies Message));
    }, HEARTBEAT_MS);
    socket.onclose = end;
    hungUp.addEventListener("abort", end);
  });
}
