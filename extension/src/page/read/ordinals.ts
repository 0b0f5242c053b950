/** Numbers the items of numbered lists, which must come in their order. */
export class Ordinals {
  private readonly coming = new Map<Element, number>();

  /** The number that a list's next item gets unless it has its own. Undefined for an element that is no such list. */
  upcoming(list: Element): number | undefined {
    if (!(list instanceof HTMLOListElement)) return undefined;
    return (
      this.coming.get(list) ?? (list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start)
    );
  }

  resume(list: Element, upcoming: number | undefined): void {
    if (upcoming !== undefined) this.coming.set(list, upcoming);
  }

  /** Undefined for an element that is no such item. */
  next(item: Element): number | undefined {
    const list = item.parentElement;
    if (!(list instanceof HTMLOListElement) || !(item instanceof HTMLLIElement)) return undefined;
    const ordinal = item.hasAttribute("value") ? item.value : (this.upcoming(list) ?? 0);
    this.resume(list, ordinal + (list.reversed ? -1 : 1));
    return ordinal;
  }
}
