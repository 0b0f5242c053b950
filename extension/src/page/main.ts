// The page script. It runs in an isolated world of each frame, and the daemon calls it by name.

import { type Batch, OTHER_DOCUMENT } from "../batch";
import type { Locator, PageCall, PageFunctions, PageResult } from "../protocol.gen";
import { aim, aimThrough } from "./act/aim";
import { dateParts } from "./act/date";
import { checkDrop } from "./act/destination";
import { checkUpload, dropFiles, giveFiles, readUpload, stageFile } from "./act/files";
import { beginFill, choosePart, heldText, noteKeyListener, readBack, writeValue } from "./act/fill";
import { focus } from "./act/focus";
import { beginRows, scrollRows } from "./act/rowscroll";
import { scrollThrough } from "./act/scroll";
import { beginSecret, enterSecret, readSecret } from "./act/secret";
import { beginSelect, chooseOptions, readDropdown, readSelected, scrollOptions } from "./act/select";
import { settle } from "./act/settle";
import { beginSlider, readSlider } from "./act/slider";
import { submission } from "./act/submission";
import { readCode } from "./act/wholecode";
import { arm } from "./act/witness";
import { cover, hasIntruder, survey, surveyedFrame, uncover } from "./cover";
import { cutsIn } from "./cuts";
import { abortFetch, fetchOwn } from "./fetch";
import { withWorld } from "./frames";
import { clearSecrets, highlight, unhighlight, watchStorage } from "./handover";
import { frameAddress, identity } from "./identity";
import { learnSheets, noteListening, takeWants, type Wants } from "./kept/page";
import { type Listened, noteListeners } from "./listening";
import { hideSelectors } from "./masking/found";
import { forget } from "./memo";
import { forgetNodes, locate, numbering } from "./nodes";
import { Stopped } from "./obstacle";
import { capture, withWorkerState } from "./read/capture";
import { extract } from "./read/extract";
import { readFields } from "./read/fields";
import { hoverTitles } from "./read/hover";
import { excerpts, html, probe } from "./read/inspect";
import { measure, outOfFrame } from "./read/measure";
import { pinpoint } from "./read/pinpoint";
import { notePicture, pointAt } from "./read/point";
import { readProse } from "./read/prose";
import { recheckSheets } from "./read/sheets";
import { withSources } from "./read/sources";
import { record } from "./record/listen";
import { whereabouts } from "./record/subject";
import { type DocumentReport, documentReport, markupReport } from "./secrets";
import { untilStirred, withWatch } from "./stirring";

type Functions = {
  [Name in keyof PageFunctions]: (
    args: PageFunctions[Name]["args"],
    element?: Element,
  ) => PageFunctions[Name]["result"] | Promise<PageFunctions[Name]["result"]>;
};

const functions: Functions = {
  capture: (args) => withWorkerState(withWatch(args.sources ? withSources(() => capture(args)) : capture(args), args)),
  probe,
  pinpoint,
  notePicture,
  pointAt,
  html,
  excerpts,
  extract,
  readFields,
  readProse,
  hoverTitles,
  measure,
  outOfFrame,
  aim,
  aimThrough,
  checkDrop,
  submission,
  focus,
  moveFocus: focus,
  watch: () => {
    arm();
    return {};
  },
  settle,
  beginFill,
  heldText,
  choosePart,
  writeValue,
  readBack,
  beginSecret,
  enterSecret,
  readSecret,
  beginSelect,
  chooseOptions,
  readSelected,
  readDropdown,
  scrollOptions,
  beginSlider,
  readSlider,
  dateParts,
  readCode,
  beginRows,
  scrollRows,
  checkUpload,
  stageFile,
  giveFiles,
  dropFiles,
  readUpload,
  scrollThrough,
  highlight,
  record,
  whereabouts,
};

/** These report a page's texts, as a capture does, so they must know its rules as they are now. */
const READERS = /^(probe|pinpoint|extract|readFields|readProse)$/;

async function outcomeOf({ function: name, args }: PageCall, element?: Element): Promise<Partial<PageResult>> {
  if (!Object.hasOwn(functions, name)) throw new Error(`the page script has no function ${name}`);
  try {
    forget();
    if (READERS.test(name)) recheckSheets();
    return { value: await functions[name as keyof Functions](args as never, element) };
  } catch (error) {
    if (error instanceof Stopped)
      return { obstacle: { reason: error.reason, message: error.message, items: error.items } };
    // A page that cannot be captured can still be acted on.
    if (/^(capture|readProse|readFields)$/.test(name))
      return { obstacle: { reason: "page_unreadable", message: `reading failed: ${error}` } };
    throw error;
  } finally {
    forget();
  }
}

/** Takes and returns lists in JSON, which crosses to the extension faster than objects do. */
async function call(batchInJson: string, element?: Element): Promise<string> {
  const { calls, selectors, token }: Batch = JSON.parse(batchInJson);
  if (token !== undefined && token !== numbering().document) throw new Error(OTHER_DOCUMENT);
  hideSelectors(selectors);
  const answers: (PageResult & { report?: DocumentReport; wants?: Wants })[] = [];
  for (const [i, one] of calls.entries()) {
    const outcome = await outcomeOf(one, i === 0 ? element : undefined);
    answers.push({ ...numbering(), ...outcome, wants: one.function === "capture" ? takeWants() : undefined });
  }
  if (answers[0]) answers[0].report = documentReport();
  return `[${answers.map(withCuts).join()}]`;
}

function withCuts(answer: PageResult): string {
  const json = JSON.stringify(answer);
  const cuts = cutsIn(json);
  return cuts.length > 0 ? `${json.slice(0, -1)},"cuts":${JSON.stringify(cuts)}}` : json;
}

const forWorker = {
  documentReport,
  identity,
  survey,
  hasIntruder,
  untilStirred,
  cover,
  uncover,
  unhighlight,
  clearSecrets,
  markupReport,
  fetchOwn,
  abortFetch,
  learnSheets,
};

async function invoke(name: keyof typeof forWorker, argument: never, selectors?: string[]): Promise<string> {
  if (selectors) hideSelectors(selectors);
  return JSON.stringify((await forWorker[name](argument)) ?? null);
}

function hear(gestures: Listened[][], ...nodes: unknown[]): void {
  noteListeners(gestures, nodes);
  nodes.forEach(noteListening);
}

function frameOwner(owner: Locator | number): Element | undefined {
  return withWorld(typeof owner === "number" ? surveyedFrame(owner) : locate(owner));
}

// The script is evaluated again whenever the debugger returns, and refs must outlive that.
if (!Object.hasOwn(globalThis, "bskPage")) {
  forgetNodes();
  watchStorage();
  // A page that comes back from the history cache is a new page to the agent.
  addEventListener("pagehide", (event) => event.isTrusted && forgetNodes());
  const bskPage = { call, invoke, frameOwner, frameAddress, noteListeners: hear, noteKeyListener };
  Object.defineProperty(globalThis, "bskPage", { value: bskPage });
}
