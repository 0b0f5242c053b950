/** Numbers the items of numbered lists, which must come in their order. */
export class Ordinals {
  private readonly last = new Map<Element, number>();

  /** Undefined for an element that is no such item. */
  next(item: Element): number | undefined {
    const list = item.parentElement;
    if (!(list instanceof HTMLOListElement) || !(item instanceof HTMLLIElement)) return undefined;
    const first = list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start;
    const last = this.last.get(list);
    const next = last === undefined ? first : last + (list.reversed ? -1 : 1);
    const ordinal = item.hasAttribute("value") ? item.value : next;
    this.last.set(list, ordinal);
    return ordinal;
  }
}
