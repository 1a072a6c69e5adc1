import { type Line, MAX_RECORD_BYTES, TOO_LONG } from './lines.js';
import { type Parsed, parseJsonRecord, parseYamlRecord } from './parse-record.js';

export type Split = Parsed & { readonly line: number };

/** A record that spans lines: pretty-printed JSON, or a YAML document. */
interface Block {
  readonly line: number;
  readonly indent: number;
  readonly isJson: boolean;
  readonly lines: string[];
  size: number;
}

const DOCUMENT_MARK = /^(---|\.\.\.|```\w*)(\s+|$)/; // or the fence of a pasted code block
const NOTHING = /^(#|\/\/|%YAML|[[\],]?$)/; // the brackets of a top-level array too, so that it streams
const YAML_START = /^(["']?[\w./-]+["']?\s*:|-)(\s|$)/;

/** Finds the records in a run of lines. A broken one costs only itself. */
export class RecordSplitter {
  private readonly amongOtherText: boolean;
  private block: Block | undefined;

  /** With `amongOtherText`, lines that do not start JSON are somebody else's log lines. */
  constructor(amongOtherText: boolean) {
    this.amongOtherText = amongOtherText;
  }

  push(line: Line): Split[] {
    if ('problem' in line) {
      // A YAML document that lacks a line would still parse, and say something else.
      if (this.block && !this.block.isJson) this.block.size = Number.NaN;
      return [{ line: line.number, problem: line.problem }];
    }
    const { block } = this;
    const startsDocument = DOCUMENT_MARK.test(line.text);
    const text = startsDocument ? line.text.replace(DOCUMENT_MARK, '') : line.text;
    const indent = text.search(/\S|$/);
    if (!block || startsDocument || !continues(block, text, indent)) {
      return [...this.end(), ...this.start(line.number, text, indent)];
    }
    block.size += text.length;
    if (block.size <= MAX_RECORD_BYTES) block.lines.push(text);
    return block.isJson && indent === block.indent && /[}\]]/.test(text.charAt(indent)) ? this.end() : [];
  }

  end(): Split[] {
    const { block } = this;
    this.block = undefined;
    if (!block || Number.isNaN(block.size)) return [];
    return [{ line: block.line, ...(block.size > MAX_RECORD_BYTES ? { problem: TOO_LONG } : parseBlock(block)) }];
  }

  private start(line: number, text: string, indent: number): Split[] {
    const trimmed = text.trim();
    if (NOTHING.test(trimmed)) return [];
    const isJson = /^(\{|\[\s*[{[\]])/.test(trimmed);
    if (isJson && /[}\]],?$/.test(trimmed)) {
      const parsed = parseJsonRecord(withoutComma(trimmed));
      if ('value' in parsed) return [{ line, ...parsed }];
    }
    if (!isJson && this.amongOtherText) return [];
    if (!isJson && !YAML_START.test(trimmed)) return [{ line, problem: 'it is neither JSON nor YAML' }];
    this.block = { line, indent, isJson, lines: [text], size: text.length };
    return [];
  }
}

const withoutComma = (text: string): string => (text.endsWith(',') ? text.slice(0, -1) : text);

function continues(block: Block, text: string, indent: number): boolean {
  if (indent > block.indent || indent === text.length) return true;
  return block.isJson ? /["}\]]/.test(text.charAt(indent)) : text.charAt(indent) !== '{';
}

function parseBlock({ lines, isJson }: Block): Parsed {
  const text = `${lines.join('\n')}\n`;
  if (!isJson) return parseYamlRecord(text);
  const json = parseJsonRecord(withoutComma(text.trim()));
  // YAML's flow style looks like JSON, with comments, bare keys or trailing commas.
  const flow = 'problem' in json && /[}\]]$/.test(text.trim()) && (lines.length > 1 || !text.includes('{"'));
  const yaml = flow ? parseYamlRecord(text) : json;
  return 'value' in yaml ? yaml : json;
}
