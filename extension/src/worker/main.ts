// The service worker. Chrome wakes it only for listeners that are added at once, as each part's constructor does.

import { Attachments } from "./debugger/attachments";
import { Relay } from "./guard/relay";
import { SignIns } from "./guard/sign-in";
import { Links } from "./link/links";
import { router } from "./link/operations";
import { watchDaemons } from "./link/watchdog";
import { Cookies } from "./masking/cookies";
import { TabEvents } from "./masking/events";
import { Focus } from "./person/focus";
import { Prompts } from "./person/prompts";
import { Views } from "./person/views";
import { SiteRules } from "./rules/site-rules";
import { Traffic } from "./rules/traffic";
import { Downloads } from "./session/downloads";
import { Loans } from "./session/loans";
import { Recorder } from "./session/recorder";
import { Sessions } from "./session/sessions";
import { Tabs } from "./session/tabs";
import { type Pairings, randomHex, type Settings, Stored } from "./settings";

const defaults = { version: 1, instanceId: randomHex(4), label: "", confirmBorrow: true, allowHelp: true } as const;
const settings: Settings = new Stored<Awaited<Settings["value"]>>("settings", defaults);
const pairings: Pairings = new Stored<Awaited<Pairings["value"]>>("pairings", { version: 1, servers: [] });
const sessions = new Sessions(new Cookies());
const attachments = new Attachments(sessions);
const prompts = new Prompts();
const downloads = new Downloads(attachments);
const recorder = new Recorder(sessions, attachments);
const loans = new Loans(sessions, attachments, prompts, settings);
const tabs = new Tabs(sessions, attachments, loans, recorder, new Focus(sessions), settings);
const rules = new SiteRules(sessions);
const relay = new Relay(attachments, rules);
const events = new TabEvents(attachments);
const serve = router({ attachments, downloads, events, loans, prompts, recorder, relay, rules, settings, tabs });
const links = new Links({ sessions, settings, pairings, serve }, tabs);
new SignIns(sessions, attachments);
new Traffic(sessions, rules);
new Views(sessions, attachments, tabs, prompts, links, settings);
watchDaemons(sessions, links, loans);

const connect = (): void => void links.connect();
chrome.runtime.onInstalled.addListener(connect);
chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
connect();
