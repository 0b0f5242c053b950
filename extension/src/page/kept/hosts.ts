// Finds the elements that have got a shadow root, of which nothing tells.

import { countChildren, mayHost, openRootOf, shadowOf } from "../dom";

export class Hosts {
  /** The elements that could have a root, and had none when they were read. */
  private readonly bare = new Set<Element>();
  /** Asking for a closed root takes forty times as long, so only these are: custom elements, and boxes that await a widget. */
  private readonly likely = new Set<Element>();

  note(element: Element, tag: string): void {
    if (!mayHost(tag) || shadowOf(element, tag)) return;
    const isLikely = tag.includes("-") || (tag !== "span" && tag !== "p" && countChildren(element) === 0);
    (isLikely ? this.likely : this.bare).add(element);
  }

  /** Returns those that have got a root since they were noted. */
  takeNew(): Element[] {
    return [...take(this.bare, openRootOf), ...take(this.likely, shadowOf)];
  }

  forgetRemoved(): void {
    for (const hosts of [this.bare, this.likely]) take(hosts, (host) => !host.isConnected);
  }
}

function take(hosts: Set<Element>, test: (host: Element) => unknown): Element[] {
  const taken: Element[] = [];
  for (const host of hosts) if (test(host) && hosts.delete(host)) taken.push(host);
  return taken;
}
