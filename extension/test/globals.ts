// What the worker's modules need before they load, and Node 20 lacks.

const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
iterator.take ??= function (this: Iterable<unknown>, count: number) {
  return [...this].slice(0, count);
};
iterator.some ??= function (this: Iterable<unknown>, holds: (item: unknown) => boolean) {
  return [...this].some(holds);
};
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item, 0), [...(groups.get(keyOf(item, 0)) ?? []), item]);
  return groups;
};

Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Linux" } });
Object.assign(globalThis, { location: { origin: "chrome-extension://ours" }, chrome: { tabs: { TAB_ID_NONE: -1 } } });
