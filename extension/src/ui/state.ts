// What passes between the worker and the extension's own pages.

import type { HoldKind, Overview, Preferences, Question, Revocation } from "../protocol.gen";
import type { PairedView, PairingRequest } from "./pairing-state";

/** The port that carries a State. To be told of one session alone, add its id. */
export const STATE_PORT = "state ";
/** The port that carries a list of DaemonView. */
export const OVERVIEW_PORT = "overview";

export interface DaemonView {
  /** The id of its link. */
  id: string;
  /** Its host, unless it is on this machine. */
  server?: string;
  connected: boolean;
  overview?: Overview;
}

export interface LinkStatus {
  state: "waiting" | "connected" | "mismatch" | "impostor" | "unpaired";
  daemonVersion?: string;
}

export interface HoldView {
  id: string;
  how: HoldKind;
  /** Whose agents are held. Without it, all are. */
  principal?: string;
  at: number;
  /** False for one that a server has placed, and only it can lift. */
  resumable: boolean;
}

export interface SessionView {
  id: string;
  principal: string;
  name?: string;
  /** In the agent's own words: the program that it runs in, and what it is here to do. */
  harness?: string;
  task?: string;
  site: string;
  title: string;
  /** Differs for each tab, document and address. */
  page: string;
  /** The hold that its Resume would lift. */
  held?: HoldView;
  /** The titles of the borrowed tabs. */
  borrowed: string[];
  activity?: { text: string; at: number };
}

export interface Picture {
  page: SessionView["page"];
  source: string;
}

export interface PromptView extends Question {
  asker: Pick<SessionView, "id" | "principal" | "name" | "harness" | "task">;
  until: number;
  /** Its command has given up, and its window has closed. */
  late: boolean;
  /** Set for a request for help, which takes a note. */
  helping?: boolean;
}

/** Without a choice, a refusal. */
export interface Reply {
  choice?: string;
  note?: string;
}

export type Control = "stop" | "takeover" | "resume" | "end";

export interface State {
  preferences: Preferences;
  prompts: { id: string; title: string; late: boolean }[];
  /** Those who have asked too much, and when they may ask again. */
  silenced: { id: string; until: number }[];
  link: LinkStatus;
  paired: PairedView[];
  instanceId: string;
  label: string;
  /** A hold outlasts its sessions, so each needs a Resume of its own. */
  holds: HoldView[];
  sessions: SessionView[];
}

/** What the worker asks of a front page. */
export interface HandQuery {
  kind: "handOnPage";
}

/** Something that a page asks of the worker. */
export type PageRequest =
  | PairingRequest
  | { kind: "control"; session: string; control: Control }
  | { kind: "pause" }
  | { kind: "resume"; hold: HoldView["id"] }
  | { kind: "prefer"; preferences: Partial<Preferences> }
  | { kind: "question"; id: string }
  | ({ kind: "revoke"; daemon: DaemonView["id"] } & Revocation)
  | { kind: "letAsk"; asker: string }
  | { kind: "showPrompt"; id: string }
  | { kind: "reply"; id: string; reply: Reply }
  | { kind: "rename"; label: string }
  | { kind: "show"; session: string }
  | { kind: "picture"; session: string; shown?: Picture["page"] };
