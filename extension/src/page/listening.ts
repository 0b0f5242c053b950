// Which elements have listeners. The extension tells us of these, since a script cannot see them.

/** "all" is for the root of a framework, which hears every event and so says nothing of any part. */
export type Listened = "click" | "hover" | "drop" | "wheel" | "all";

const listening = new WeakMap<Element, Listened[]>();

export function noteListeners(gestures: Listened[][], nodes: unknown[]): void {
  nodes.forEach((node, i) => {
    if (node instanceof Element) listening.set(node, [...(listening.get(node) ?? []), ...(gestures[i] ?? [])]);
  });
}

export function listensTo(element: Element, gesture: Listened): boolean {
  return listening.get(element)?.includes(gesture) ?? false;
}
