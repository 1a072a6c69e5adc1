// Control and direction characters can move a cursor or void a header; a lone surrogate is not valid UTF-8.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Text that stays text in a terminal, a header or an Event. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** At most `bytes` of UTF-8, cut between characters. */
export function clip(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - '...'.length));
  return `${text.slice(0, read)}...`;
}

/** "a, b and c", or "a, b and 7 more" where the items do not fit in about `room` characters. */
export function listed(items: readonly string[], room = 200, total = items.length): string {
  const shown: string[] = [];
  let left = room;
  for (const item of items) {
    left -= item.length + 2;
    if (left < 0 && shown.length > 0) break;
    shown.push(clip(item, room));
  }
  if (shown.length < total) shown.push(`${total - shown.length} more`);
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
