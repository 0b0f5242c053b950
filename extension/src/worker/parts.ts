// Makes the worker's parts, each from those that it uses. A constructor adds its part's listeners.

import type { Overview } from "../protocol.gen";
import { Attachments } from "./debugger/attachments";
import { enforceHolds, watchForPause } from "./guard/hold";
import { Relay } from "./guard/relay";
import { SignIns } from "./guard/sign-in";
import { Cookies } from "./masking/cookies";
import { TabEvents } from "./masking/events";
import { Captures } from "./network/captures";
import { Fetches } from "./network/fetch";
import { Refusals } from "./network/refusals";
import { Focus } from "./person/focus";
import { Prompts } from "./person/prompts";
import { Confinements } from "./rules/confine";
import { Screen } from "./rules/screen";
import { SiteRules } from "./rules/site-rules";
import { Traffic } from "./rules/traffic";
import { Downloads } from "./session/downloads";
import { Loans } from "./session/loans";
import { Recorder } from "./session/recorder";
import { Sessions } from "./session/sessions";
import { Tabs } from "./session/tabs";
import { loadPairings, loadSettings } from "./settings";
import { Topic } from "./topic";

export type Parts = ReturnType<typeof makeParts>;

export function makeParts() {
  const [settings, pairings] = [loadSettings(), loadPairings()];
  const sessions = new Sessions(new Cookies());
  const attachments = new Attachments(sessions);
  const prompts = new Prompts(sessions);
  const downloads = new Downloads(attachments);
  const recorder = new Recorder(attachments);
  const loans = new Loans(sessions, attachments, prompts, settings);
  const tabs = new Tabs(sessions, attachments, loans, recorder, new Focus(sessions), settings);
  const rules = new SiteRules(sessions);
  const screen = new Screen(sessions, attachments, rules);
  const confinements = new Confinements(sessions, attachments, rules);
  const events = new TabEvents(attachments);
  const relay = new Relay(attachments, rules, confinements, events);
  enforceHolds(sessions, attachments);
  watchForPause(sessions);
  new Refusals(attachments);
  new SignIns(sessions, attachments);
  new Traffic(sessions, rules, attachments);
  const overviews = new Topic<[link: string, overview: Overview]>();
  return {
    overviews,
    attachments,
    captures: new Captures(sessions, attachments),
    downloads,
    events,
    fetches: new Fetches(attachments),
    loans,
    pairings,
    prompts,
    recorder,
    relay,
    rules,
    screen,
    sessions,
    settings,
    tabs,
  };
}
