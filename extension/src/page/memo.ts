// Answers about the DOM that are costly to find. They hold only while our own code runs, since
// the page can change as soon as it yields.

const filled = new Set<Map<unknown, unknown>>();

/** For code that has let the page run, by sending it an event, and then asks about it again. */
export function forget(): void {
  for (const cache of filled) cache.clear();
  filled.clear();
}

function keep<Key, Value>(cache: Map<Key, Value>, key: Key, value: Value): Value {
  if (filled.size === 0) queueMicrotask(forget);
  if (cache.size === 0) filled.add(cache);
  cache.set(key, value);
  return value;
}

export function remembered<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new Map<Key, Value>();
  return (key) => {
    const known = cache.get(key);
    return known !== undefined || cache.has(key) ? (known as Value) : keep(cache, key, compute(key));
  };
}

/** Remembers a value that follows from the parent's. It does not recurse, since trees can be deep. */
export function inherited<Value>(
  parentOf: (element: Element) => Element | null,
  atTop: () => Value,
  derive: (element: Element, outer: Value) => Value,
): (element: Element | null) => Value {
  const cache = new Map<Element | null, Value>();
  return (element) => {
    const unknown: Element[] = [];
    let known = element;
    for (; known && !cache.has(known); known = parentOf(known)) unknown.push(known);
    const start = cache.has(known) ? (cache.get(known) as Value) : keep(cache, null, atTop());
    return unknown.reduceRight((outer, inner) => keep(cache, inner, derive(inner, outer)), start);
  };
}
