import type { Json } from '../../engine/fields/json.js';
import { parseJson } from '../../engine/fields/json-text.js';
import { parseYaml, TOO_DEEP, YamlError } from '../../engine/fields/yaml-text.js';
import { type Line, overLimit } from './lines.js';

/** No problem quotes the input, which may hold secrets. `text` is what could not be read. */
export type Document = { readonly line: number } & (
  | { readonly value: Json }
  | { readonly problem: string; readonly text?: string }
);

/** The lines of a document so far. One that opens with a bracket ends where that closes. */
interface Draft {
  readonly line: number;
  readonly lines: string[];
  size: number;
  depth: number | undefined;
  awaitsMore: boolean;
}

const DOCUMENT_MARK = /^(---|\.\.\.|```\w*)(\s+|$)/; // or the fence of a pasted code block
const NOTHING = /^(#|%YAML|[[\],]?$)/; // the brackets of a top-level array too, so that it streams
const YAML_START = /^(["']?[\w./-]+["']?\s*:|-)(\s|$)/;

/** A line less its strings and comment. */
const punctuationOf = (text: string): string =>
  text
    .replace(/"[^"\\]*(\\.[^"\\]*)*("|$)|(?<![\w'])'[^']*'/g, 's')
    .replace(/(^|\s)#.*/, '')
    .trim();
const balanceOf = (marks: string): number => marks.replace(/[^{[]/g, '').length - marks.replace(/[^}\]]/g, '').length;

/** Where JSON starts, behind whatever a log store put in front of it. */
export function jsonStart(text: string): number {
  return /^("|\[\s*["{[\]]|\{\s*("|$|[\w'-]+\s*:))/.test(text) ? 0 : text.search(/\{\s*("|$)/);
}

export function jsonDocument(text: string, line: number): Document {
  try {
    const value = parseJson(text);
    return value === undefined ? { line, problem: TOO_DEEP } : { line, value };
  } catch {
    return { line, problem: 'not valid JSON', text };
  }
}

function yamlDocument({ line, lines, depth }: Draft): Document {
  if (depth !== undefined) lines.push(lines.pop()?.replace(/,\s*$/, '') ?? '');
  const text = `${lines.splice(0).join('\n')}\n`;
  try {
    return { line, value: parseYaml(text, { json: depth !== undefined })[0] ?? null };
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    return { line: line + error.line, problem: error.message, text };
  }
}

/**
 * Cuts lines into documents, so that a broken one costs only itself. A line of JSON goes to the JSON parser, and all
 * else to the YAML parser, to which pretty-printed JSON is YAML too.
 */
export class Documents {
  private readonly maxMiB: number;
  private readonly mayBeYaml: boolean;
  private draft: Draft | undefined;

  constructor(maxMiB: number, mayBeYaml: boolean) {
    this.maxMiB = maxMiB;
    this.mayBeYaml = mayBeYaml;
  }

  push(line: Line): Document[] {
    const { draft } = this;
    if ('problem' in line) {
      // A document that lacks a line might still parse, and say something else.
      if (draft && (draft.depth === undefined || draft.awaitsMore)) draft.size = Number.NaN;
      return [{ line: line.number, problem: line.problem }];
    }
    const { number, text } = line;
    if (DOCUMENT_MARK.test(text)) return [...this.end(), ...this.start(number, text.replace(DOCUMENT_MARK, ''))];
    // An object cannot follow without a comma, so what came before it was cut off.
    const startsAnew =
      draft?.depth === undefined ? text.startsWith('{') : !draft.awaitsMore && /^(?!\s*[,}\]#]).*\{/.test(text);
    return !draft || startsAnew ? [...this.end(), ...this.start(number, text)] : this.add(draft, text);
  }

  end(): Document[] {
    const { draft } = this;
    this.draft = undefined;
    if (!draft || Number.isNaN(draft.size)) return [];
    return [
      draft.size > this.maxMiB * 2 ** 20 ? { line: draft.line, problem: overLimit(this.maxMiB) } : yamlDocument(draft),
    ];
  }

  private start(line: number, whole: string): Document[] {
    // Nearly every line of a log, which is spared the tests below.
    if (whole.startsWith('{"') && whole.endsWith('}')) return [jsonDocument(whole, line)];
    const trimmed = whole.trim();
    if (NOTHING.test(trimmed)) return [];
    const isYaml = this.mayBeYaml && YAML_START.test(trimmed);
    if (!isYaml && jsonStart(trimmed) < 0) return [{ line, problem: 'it is neither JSON nor YAML', text: trimmed }];
    const text = isYaml ? whole : trimmed.slice(jsonStart(trimmed));
    const isJsonLine =
      !isYaml && /^[{[\s]*["[]/.test(text) && (/[}\]]$/.test(text) || balanceOf(punctuationOf(text)) <= 0);
    if (isJsonLine) return [jsonDocument(text.replace(/,$/, ''), line)];
    this.draft = { line, lines: [], size: 0, depth: isYaml ? undefined : 0, awaitsMore: true };
    return this.add(this.draft, text);
  }

  private add(draft: Draft, text: string): Document[] {
    draft.size += text.length;
    if (draft.size <= this.maxMiB * 2 ** 20) draft.lines.push(text);
    if (draft.depth === undefined) return [];
    const marks = punctuationOf(text);
    draft.depth += balanceOf(marks);
    if (marks) draft.awaitsMore = /[{[,:]$/.test(marks);
    return draft.depth <= 0 ? this.end() : [];
  }
}
