import { field, isContainer, isObject, type Json, textField } from '../../engine/fields/json.js';
import { InputError } from '../../engine/text/input-error.js';
import { type Document, Documents, jsonDocument, jsonStart } from './documents.js';
import { type FileSort, wrongSort } from './file-sort.js';
import { linesOf } from './lines.js';
import { displayName } from './text-file.js';

export interface ReadObserver {
  /** A record that could not be read. The rest of the file still is. */
  problem(text: string): void;
  bytes(count: number): void;
}

/** One sort of file, and how to read a record of it. */
export interface Format<Item> {
  readonly sort: FileSort;
  /** For a log: which values are its records, and what text that holds one looks like, however it is quoted. */
  readonly log?: { isRecord(value: Json): boolean; readonly trace: RegExp };
  /** Undefined for a record of no interest. Throws an InputError for one that is wrong. */
  read(record: Json, wrapper?: Json): Item | undefined;
}

/** A line of a log, or a List of about 9,000 Machines. */
const MAX_MIB = { log: 32, manifests: 128 };
const HEAD_CHARACTERS = 16_384;
const PROBLEMS_HELD = 1000;

/** The items of an array or a `kind: List`. Typed lists leave `kind` out of their items. */
function flatten(value: Json): Json[] {
  const kind = textField(value, 'kind');
  const items = field(value, 'items');
  if (Array.isArray(value)) return value.flatMap(flatten);
  if (!kind.endsWith('List') || !Array.isArray(items)) return value === null ? [] : [value];
  if (kind === 'List') return items.flatMap(flatten);
  const implied = { apiVersion: textField(value, 'apiVersion'), kind: kind.slice(0, -'List'.length) };
  return items.map((item) => (isObject(item) ? { ...implied, ...item } : item));
}

type Found = Document & { readonly wrapper?: Json };

/** The one rule for log stores: a record may sit anywhere inside a wrapper, as a value or as a string. */
function* unwrap(found: Found, log: NonNullable<Format<unknown>['log']>): Generator<Found> {
  const value = 'value' in found ? found.value : undefined;
  if (value === undefined || log.isRecord(value)) yield found;
  else if (isContainer(value)) {
    for (const inner of Object.values(value)) yield* unwrap({ line: found.line, value: inner, wrapper: value }, log);
  } else if (typeof value === 'string' && log.trace.test(value) && value.includes('"')) {
    yield* unwrap(
      { ...jsonDocument(value.slice(Math.max(jsonStart(value), 0)), found.line), wrapper: found.wrapper },
      log,
    );
  }
}

/** Streams the records of a file: JSON or YAML, plain or gzipped. */
export async function* readRecords<Item>(
  file: string,
  format: Format<Item>,
  observer: ReadObserver,
): AsyncGenerator<Item> {
  const { log, sort } = format;
  // A Pod's log has other lines between the findings, and they are no YAML.
  const amongOtherText = sort === 'findings';
  const maxMiB = log ? MAX_MIB.log : MAX_MIB.manifests;
  const documents = new Documents(maxMiB, !amongOtherText);
  let head = '';
  // Until one record reads, the whole file may be of the wrong sort, and that takes one message, not one a line.
  let held: string[] | undefined = [];
  const refuseIfWrong = (): void => {
    const seems = held && wrongSort(head, sort);
    if (seems) throw new InputError(`${displayName(file)}: ${seems}`);
    if (held?.[0]) throw new InputError(held.length > 1 ? `${held[0]}\nNothing in the file could be read.` : held[0]);
  };
  const complain = (line: number, problem: string): void => {
    const text = `${displayName(file)}:${line}: ${problem}`;
    if (!held) observer.problem(text);
    else if (held.push(text) === PROBLEMS_HELD) refuseIfWrong();
  };

  function* itemsOf(document: Document): Generator<Item> {
    const listed =
      'value' in document && !log ? flatten(document.value).map((value) => ({ ...document, value })) : [document];
    for (const found of log ? unwrap(document, log) : (listed as Found[])) {
      try {
        if ('problem' in found) {
          const isOthers = amongOtherText && found.text !== undefined && !log?.trace.test(found.text);
          if (!isOthers) complain(found.line, found.problem);
          continue;
        }
        const item = format.read(found.value, found.wrapper);
        if (item === undefined) continue;
        for (const text of held ?? []) observer.problem(text);
        held = undefined;
        yield item;
      } catch (error) {
        if (!(error instanceof InputError) || 'problem' in found) throw error;
        complain(found.line, error.message);
      }
    }
  }

  for await (const lines of linesOf(file, maxMiB, (count) => observer.bytes(count))) {
    for (const line of lines) {
      if ('text' in line && head.length < HEAD_CHARACTERS) head += `${line.text.slice(0, HEAD_CHARACTERS)}\n`;
      for (const document of documents.push(line)) for (const item of itemsOf(document)) yield item;
    }
  }
  for (const document of documents.end()) yield* itemsOf(document);
  refuseIfWrong();
}
