/** Whether a mutation is one of more than texts. */
export function changesElements({ type, addedNodes, removedNodes }: MutationRecord): boolean {
  return type === "attributes" || [...addedNodes, ...removedNodes].some((node) => !(node instanceof Text));
}
