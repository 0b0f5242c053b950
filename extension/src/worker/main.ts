// The service worker. Chrome wakes it only for listeners that are added at once, as all these are.

import { Links } from "./link/links";
import { router } from "./link/operations";
import { watchDaemons } from "./link/watchdog";
import { makeParts } from "./parts";
import { Views } from "./person/views";
import { welcome } from "./person/welcome";
import { ignore } from "./refusal";

const parts = makeParts();
const links = new Links({ ...parts, serve: router(parts) });
new Views(parts, links);
watchDaemons(parts, links);

// The pages that a launch names come after the welcome, so that they are in front.
const welcomed = welcome(parts.settings).catch(ignore);
const connect = (): void => void welcomed.then(() => links.connect());
chrome.runtime.onInstalled.addListener(connect);
chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
connect();
