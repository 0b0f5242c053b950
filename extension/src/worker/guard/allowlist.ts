// All that may cross between the daemon and a tab. What is not listed here does not: no cookie or
// storage method, no header, no handle on an object or a script world, and no local file.
// Headers and bodies leave only through the worker's own code in ../network, which masks them.

import type { Command, Commands, PageFunctions } from "../../protocol.gen";
import { Refused } from "../refusal";
import { type Need, restrictedUrl } from "./access";

type Params = Record<string, unknown>;

interface Method {
  need: Need;
  params: string;
  check?: (params: Params) => void;
}

const read = (params: string): Method => ({ need: "read", params });
const act = (params: string, check?: Method["check"]): Method => ({ need: "act", params, check });

const METHODS = new Map<string, Method>([
  ["Page.captureScreenshot", read("format quality clip captureBeyondViewport optimizeForSpeed fromSurface")],
  ["Page.getLayoutMetrics", read("")],
  ["Page.navigate", act("url referrer transitionType", checkNavigation)],
  ["Page.reload", act("ignoreCache")],
  ["Page.stopLoading", act("")],
  ["Page.getNavigationHistory", act("")],
  ["Page.navigateToHistoryEntry", act("entryId")],
  ["Page.handleJavaScriptDialog", act("accept promptText")],
  ["Page.printToPDF", act("landscape paperWidth paperHeight printBackground transferMode")],
  ["IO.read", act("handle size")],
  ["IO.close", act("handle")],
  ["Input.dispatchMouseEvent", act("type x y modifiers button buttons clickCount deltaX deltaY")],
  ["Input.dispatchKeyEvent", act("type modifiers text key code windowsVirtualKeyCode location commands", checkKey)],
  ["Input.insertText", act("text")],
  ["Input.setInterceptDrags", act("enabled")],
  ["Input.dispatchDragEvent", act("type x y data modifiers", checkDrag)],
  ["Emulation.setDeviceMetricsOverride", act("width height deviceScaleFactor mobile")],
  ["Emulation.clearDeviceMetricsOverride", act("")],
  ["Emulation.setUserAgentOverride", act("userAgent acceptLanguage")],
  ["Emulation.setTouchEmulationEnabled", act("enabled maxTouchPoints")],
]);

const STACK = "stackTrace.callFrames";
const EXCEPTION = `text url lineNumber columnNumber exception.description exception.value ${STACK}`;

/** For each event, the paths of the fields that leave the browser. */
const EVENTS = new Map<string, string>([
  ["Page.frameStartedLoading", "frameId"],
  ["Page.frameStoppedLoading", "frameId"],
  ["Page.frameRequestedNavigation", "frameId url disposition"],
  ["Page.frameStartedNavigating", "frameId url navigationType"],
  [
    "Page.frameNavigated",
    "type frame.id frame.parentId frame.loaderId frame.url frame.urlFragment frame.unreachableUrl",
  ],
  ["Page.navigatedWithinDocument", "frameId url"],
  ["Page.lifecycleEvent", "frameId loaderId name"],
  ["Page.javascriptDialogOpening", "url type message defaultPrompt hasBrowserHandler"],
  ["Page.javascriptDialogClosed", "result"],
  ["Page.fileChooserOpened", "frameId mode backendNodeId"],
  ["Page.downloadWillBegin", ""],
  ["Page.windowOpen", "url"],
  ["Input.dragIntercepted", "data.items data.dragOperationsMask"],
  ["Inspector.targetCrashed", ""],
  ["Network.requestWillBeSent", "requestId frameId loaderId type request.url request.method redirectResponse.status"],
  ["Network.responseReceived", "requestId response.status response.statusText response.mimeType"],
  ["Network.loadingFinished", "requestId"],
  ["Network.loadingFailed", "requestId errorText canceled"],
  ["Network.webSocketFrameSent", ""],
  ["Runtime.consoleAPICalled", `type timestamp args.type args.value args.description args.preview ${STACK}`],
  ["Runtime.exceptionThrown", `timestamp ${EXCEPTION.replace(/\S+/g, "exceptionDetails.$&")}`],
  ["Log.entryAdded", "entry.level entry.text entry.url entry.lineNumber entry.timestamp"],
]);

/** The page script's functions that may run on a tab of the person's. */
const READING_FUNCTIONS = new Set<string>([
  "capture",
  "probe",
  "pinpoint",
  "notePicture",
  "html",
  "extract",
  "readFields",
  "readProse",
  "measure",
  "outOfFrame",
] satisfies (keyof PageFunctions)[]);

function notAllowed(what: string): Refused {
  return new Refused("permission_denied", "method_not_allowed", `the extension does not relay ${what}`);
}

function checkNavigation({ url }: Params): void {
  if (typeof url !== "string" || !/^(https?:\/\/|about:blank$)/i.test(url)) throw restrictedUrl();
}

function checkKey({ commands }: Params): void {
  const harmless = /^(selectAll|undo|redo|move\w+|delete\w+)$/;
  if (commands !== undefined && !(Array.isArray(commands) && commands.every((name) => harmless.test(name)))) {
    throw notAllowed("that editing command");
  }
}

function checkDrag({ data }: Params): void {
  if ((data as Params | undefined)?.files !== undefined) throw notAllowed("paths of local files");
}

/** Returns what a command needs of its tab, or refuses it. */
export function checkCommand({ method, params = {} }: Command): Need {
  const allowed = METHODS.get(method);
  if (!allowed) throw notAllowed(method);
  const known = allowed.params.split(" ");
  const unknown = Object.keys(params as Params).find((name) => !known.includes(name));
  if (unknown !== undefined) throw notAllowed(`${method} with ${unknown}`);
  allowed.check?.(params as Params);
  return allowed.need;
}

/** Input must be an action's, so that it is on record, and for one document. */
export function checkCommands({ commands, operation, document }: Commands): Need[] {
  const input = commands.find(({ method }) => /^Input\.(?!setInterceptDrags$)/.test(method));
  if (input && !(operation && document)) throw notAllowed(`${input.method} without an operation and a document`);
  return commands.map(checkCommand);
}

export function needOfFunction(name: string): Need {
  return READING_FUNCTIONS.has(name) ? "read" : "act";
}

/** Returns the part of an event that may leave the browser, or undefined for none of it. */
export function filterEvent(method: string, params: unknown): unknown {
  const fields = EVENTS.get(method);
  if (fields === undefined) return undefined;
  const paths = fields.split(" ").map((path) => path.split("."));
  return pick(params ?? {}, paths);
}

function pick(value: unknown, paths: string[][]): unknown {
  if (paths.some((path) => path.length === 0)) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, paths));
  if (typeof value !== "object" || value === null) return undefined;
  const picked: Params = {};
  for (const key of new Set(paths.map((path) => path[0] ?? ""))) {
    const below = paths.filter((path) => path[0] === key).map((path) => path.slice(1));
    picked[key] = pick((value as Params)[key], below);
  }
  return picked;
}
