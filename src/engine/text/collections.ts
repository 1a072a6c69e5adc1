export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Works each answer out once, so that thousands of losses take linear time. */
export function once<Subject, Value>(find: (subject: Subject) => Value): (subject: Subject) => Value {
  let known: Map<Subject, Value> | undefined;
  return (subject) => {
    known ??= new Map();
    if (!known.has(subject)) known.set(subject, find(subject));
    return known.get(subject) as Value;
  };
}

/** The value that a map or a cache has for the key, made and kept if it has none. */
export function cached<Key, Value>(
  cache: { get(key: Key): NoInfer<Value> | undefined; set(key: Key, value: NoInfer<Value>): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

/** Works through the items in order, with at most `lanes` of them under way. */
export async function inLanes<Item>(
  lanes: number,
  items: readonly Item[],
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const lane = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}
