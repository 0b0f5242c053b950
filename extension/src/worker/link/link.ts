import { type Message, PROTOCOL, type Request, type TabEvent, type Welcome } from "../../protocol.gen";
import { sleep } from "../../time";
import type { LinkStatus } from "../../ui/state";
import type { Parts } from "../parts";
import { ignore, type Job, Refused, refusalOf } from "../refusal";
import type { Session } from "../session/sessions";
import { Topic } from "../topic";

// Traffic on a WebSocket keeps the worker alive if it comes at least every 30 seconds.
const HEARTBEAT_MS = 15_000;
const FIRST_RETRY_MS = 100;
/** The most MiB of one answer from the browser. The daemon hangs up at twice that, which would fail every session. */
//bsk:limit quota
const MAX_MESSAGE_MIB = 64;
/** Operations and events that a script can fill with a cookie in the instant after it was set. */
const SCRIPTED =
  /^(cdp|page|evaluate|fetch|capture\.\w+|write\.refused)$|consoleAPI|exceptionThrown|entryAdded|DialogOpening|requestWill|[nN]avigat|^request\./;

/** What every link works with. */
export interface LinkParts extends Parts {
  serve(link: Link, request: Request, job: Job): Promise<unknown>;
}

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
  /** The name of the dedicated profile, if this is the local link of one. */
  profile: string | undefined;

  protected abstract readonly longestRetryMs: number;
  private socket: WebSocket | undefined;
  private running: Promise<void> | undefined;
  private outbox: Promise<unknown> = Promise.resolve();
  private call = new AbortController();

  /** The id is LOCAL_LINK, or a server's address. */
  constructor(
    readonly id: string,
    protected readonly parts: LinkParts,
  ) {}

  /** Opens a socket to the daemon. */
  protected abstract dial(): Promise<WebSocket>;
  protected abstract greet(socket: WebSocket, sessions: string[]): Promise<Welcome>;

  /** Whether to keep the worker awake for the daemon's return. Otherwise the alarm wakes it. */
  protected expectsDaemon(): boolean {
    return this.sessions().length > 0;
  }

  sessions(): Session[] {
    return this.parts.sessions.all().filter((session) => session.link === this.id);
  }

  start(): void {
    this.running ??= this.keepConnected();
  }

  protected serve(request: Request, job: Job): Promise<unknown> {
    return this.parts.serve(this, request, job);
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
  emit(event: string, data: unknown, session?: Session): void {
    const kind = event === "cdp" ? (data as TabEvent).method : event;
    if (this.socket) this.post(this.socket, session, { event, session: session?.id, data }, kind);
  }

  reportHolds(): void {
    this.emit("holds.changed", this.parts.sessions.holds.reportFor(this.id));
  }

  /** Masks a message, and sends it in the order of posting. One that cannot be masked is not sent. */
  private post(socket: WebSocket, session: Session | undefined, message: Message, kind = "", job?: Job): void {
    const masking = session?.secrets.maskMessage(message, SCRIPTED.test(kind)) ?? JSON.stringify(message);
    this.outbox = Promise.allSettled([masking, this.outbox]).then(([masked]) => {
      if (masked.status === "rejected" || socket.readyState !== WebSocket.OPEN) return;
      if (fits(masked.value)) socket.send(masked.value);
      else if (job) socket.send(JSON.stringify({ id: message.id, error: refusalOf(tooLarge(), job.dispatch) }));
    });
  }

  private async keepConnected(): Promise<void> {
    for (let delay = FIRST_RETRY_MS; !this.stopped; delay = Math.min(delay * 2, this.longestRetryMs)) {
      try {
        await this.connect();
        delay = FIRST_RETRY_MS;
        this.setStatus({ state: "waiting" });
      } catch (error) {
        this.setStatus({ state: error instanceof LinkFailure ? error.state : "waiting" });
      }
      // Any extension call keeps the worker awake.
      if (this.expectsDaemon()) await chrome.runtime.getPlatformInfo();
      await sleep(delay);
    }
  }

  /** Serves one connection until it closes. */
  private async connect(): Promise<void> {
    await this.parts.sessions.loaded;
    const socket = await this.dial();
    try {
      const sessions = this.sessions().map((session) => session.id);
      const welcome = await this.greet(socket, sessions);
      if (this.stopped) return;
      const compatible = welcome.protocol === PROTOCOL;
      this.socket = socket;
      this.call = new AbortController();
      this.setStatus({ state: compatible ? "connected" : "mismatch", daemonVersion: welcome.daemonVersion });
      void this.parts.sessions.holds.hear(this.id, {});
      this.reportHolds();
      await this.converse(socket, this.call.signal);
    } finally {
      this.socket = undefined;
      socket.close();
    }
  }

  private converse(socket: WebSocket, hungUp: AbortSignal): Promise<void> {
    const running = new Map<number, AbortController>();
    let heard = true;
    const serve = async (request: Request, job: Job): Promise<unknown> => {
      if (this.status.state === "connected") return this.serve(request, job);
      throw new Refused("version_too_old", "", "the extension and the daemon differ in version");
    };

    socket.onmessage = async ({ data }: MessageEvent<string>) => {
      heard = true;
      const request: Request = JSON.parse(data);
      if (request.cancel) running.get(request.cancel)?.abort();
      const { id, op } = request;
      if (!id) return void (op && serve(request, { signal: hungUp, dispatch: "not_sent" }).catch(ignore));
      const controller = new AbortController();
      running.set(id, controller);
      const job: Job = { signal: controller.signal, dispatch: "not_sent" };
      // It may have ended by the time of the reply, which is still masked with its secrets.
      const session = this.sessions().find((own) => own.id === request.session);
      const reply = await serve(request, job).then(
        (data) => ({ id, data }),
        (error) => ({ id, error: refusalOf(error, job.dispatch) }),
      );
      running.delete(id);
      if (session) session.unstored.answeredAt = Date.now();
      this.post(socket, session, reply, op, job);
    };

    return new Promise((resolve) => {
      const end = (): void => {
        socket.onmessage = null;
        clearInterval(heartbeat);
        for (const controller of running.values()) controller.abort(new LinkFailure("waiting"));
        resolve();
      };
      const heartbeat = setInterval(() => {
        if (!heard) return end();
        heard = false;
        // Not through post, where a message can wait for a busy browser for longer than a beat.
        socket.send(JSON.stringify({} satisfies Message));
      }, HEARTBEAT_MS);
      socket.onclose = end;
      hungUp.addEventListener("abort", end);
    });
  }

  private setStatus(status: LinkStatus): void {
    if (status.state === this.status.state) return;
    this.status = status;
    this.changed.publish();
  }
}

function tooLarge(): Refused {
  const hint = "ask for less: a part of the value, or a picture of one element";
  return new Refused("cdp_failed", "reply_too_large", `the browser's answer is over ${MAX_MESSAGE_MIB} MiB`, hint);
}

function fits(text: string): boolean {
  const limit = MAX_MESSAGE_MIB << 20;
  return text.length * 3 <= limit || (text.length <= limit && new Blob([text]).size <= limit);
}
