import { field, isObject, type Json, textField } from '../fields/json.js';
import { InputError } from '../text/input-error.js';
import { type FileSort, wrongSort } from './file-sort.js';
import { linesOf } from './lines.js';
import { RecordSplitter, type Split } from './record-splitter.js';
import { displayName } from './text-file.js';

export interface ReadObserver {
  /** A record that could not be read. The rest of the file still is. */
  problem(text: string): void;
  bytes(count: number): void;
}

/** One sort of file, and how to read a record of it. */
export interface Format<Item> {
  readonly sort: FileSort;
  /** For a log that the records share with other text: the part of a line that may be a record. */
  readonly extract?: (line: string) => string;
  /** Undefined for a record that is somebody else's. Throws an InputError for one that is wrong. */
  read(record: Json): Item | undefined;
}

const HEAD_CHARACTERS = 16_384;
const PROBLEMS_HELD = 1000;

/** The items of an array, a `kind: List` or an `EventList`. Typed lists leave `kind` out of their items. */
function flatten(value: Json): Json[] {
  const [kind, items] = [textField(value, 'kind'), field(value, 'items')];
  if (Array.isArray(value)) return value.flatMap(flatten);
  if (!kind.endsWith('List') || !Array.isArray(items)) return value === null ? [] : [value];
  if (kind === 'List') return items.flatMap(flatten);
  const implied = { apiVersion: textField(value, 'apiVersion'), kind: kind.slice(0, -'List'.length) };
  return items.map((item) => (isObject(item) ? { ...implied, ...item } : item));
}

/** Streams the records of a file: JSON, one a line or pretty-printed, or YAML documents; plain or gzipped. */
export async function* readRecords<Item>(
  file: string,
  format: Format<Item>,
  observer: ReadObserver,
): AsyncGenerator<Item> {
  const splitter = new RecordSplitter(format.extract !== undefined);
  let head = '';
  // Until one record reads, the whole file may be of the wrong sort, and that takes one message, not one a line.
  let held: string[] | undefined = [];
  const release = (): void => {
    for (const text of held ?? []) observer.problem(text);
    held = undefined;
  };
  const refuseIfWrong = (): void => {
    const sort = held && wrongSort(head, format.sort);
    if (sort) throw new InputError(`${displayName(file)}: ${sort}`);
    if (held?.[0]) throw new InputError(held.length > 1 ? `${held[0]}\nNothing in the file could be read.` : held[0]);
  };
  const complain = (line: number, problem: string): void => {
    const text = `${displayName(file)}:${line}: ${problem}`;
    if (!held) observer.problem(text);
    else if (held.push(text) === PROBLEMS_HELD) refuseIfWrong();
  };

  function* itemsOf(splits: readonly Split[]): Generator<Item> {
    for (const split of splits) {
      if ('problem' in split) complain(split.line + (split.linesIn ?? 0), split.problem);
      for (const record of 'value' in split ? flatten(split.value) : []) {
        const item = attempt(() => format.read(record));
        if (item instanceof InputError) complain(split.line, item.message);
        else if (item !== undefined) {
          release();
          yield item;
        }
      }
    }
  }

  for await (const lines of linesOf(file, (count) => observer.bytes(count))) {
    for (const line of lines) {
      if ('text' in line && head.length < HEAD_CHARACTERS) head += `${line.text.slice(0, HEAD_CHARACTERS)}\n`;
      yield* itemsOf(
        splitter.push(format.extract && 'text' in line ? { ...line, text: format.extract(line.text) } : line),
      );
    }
  }
  yield* itemsOf(splitter.end());
  refuseIfWrong();
}

function attempt<Value>(read: () => Value): Value | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
