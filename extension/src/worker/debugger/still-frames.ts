// Knows which frames have not stirred since they were captured. Each has a call open, which it answers when it does.

import { within } from "../../time";
import { ignore } from "../refusal";
import type { Debuggee } from "./context";
import type { World } from "./world";

const PROCESS_WAIT_MS = 500;

interface Watch {
  id: number;
  /** The stamp of the secrets that were masked in the capture. */
  masks: string;
  process: Promise<string | undefined>;
}

export class StillFrames {
  private readonly watches = new Map<World, Watch>();

  constructor(private readonly tab: Debuggee) {}

  /** Follows each call of a frame's page script. Only a capture has a watch. */
  note(world: World, id: number | undefined, masks: string): void {
    const known = this.watches.get(world);
    if (!id) this.watches.delete(world);
    else if (known?.id === id) known.masks = masks;
    else {
      const watch = { id, masks, process: known?.process ?? this.processOf(world) };
      this.watches.set(world, watch);
      const end = () => this.watches.get(world) === watch && this.watches.delete(world);
      void world.invoke("untilStirred", id).then(end, end);
    }
  }

  private async processOf({ sessionId }: World): Promise<string | undefined> {
    return sessionId && (await this.tab.send<{ id: string }>("Runtime.getIsolateId", {}, sessionId).catch(ignore))?.id;
  }

  /**
   * The watches that still hold. A process answers after what it had been sent before, so each is asked one question.
   * The tab's own has just answered with the capture that these frames are part of.
   */
  async list(masks: string, mayRead: (world: World) => boolean): Promise<number[]> {
    const asked = new Map<string, Promise<unknown>>();
    const isUpToDate = async (world: World, watch: Watch): Promise<boolean> => {
      if (!world.sessionId) return true;
      const process = await watch.process;
      if (!process) return false;
      if (!asked.has(process)) asked.set(process, world.evaluate({ expression: "0" }));
      await asked.get(process);
      return true;
    };
    const watches = [...this.watches].filter(([world, watch]) => watch.masks === masks && mayRead(world));
    const heard = await Promise.all(watches.map((one) => within(PROCESS_WAIT_MS, isUpToDate(...one))));
    return watches.flatMap(([world, watch], i) => (heard[i] && this.watches.get(world) === watch ? watch.id : []));
  }
}
