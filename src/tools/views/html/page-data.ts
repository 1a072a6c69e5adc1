import type { CaseView } from '../../../engine/cases/case-view.js';
import type { PartFilters } from '../../../engine/cases/command-lines.js';

/** What many findings have in common, so that the page holds it once. */
export interface Detail {
  readonly message: string;
  readonly outcome: string;
  readonly diff: readonly string[];
  /** Why the diff is not what happened, or why not all of it can be restored. */
  readonly caveat?: string;
  readonly isLost: boolean;
  readonly canRestore: boolean;
}

export interface PageFinding {
  /** Its own, and then those of the other writes that a record of the store stands for. */
  readonly ids: readonly string[];
  /** In milliseconds since 1970. */
  first: number;
  last: number;
  writes: number;
  /** Its place in `details`, where there was room. */
  detail?: number;
}

export interface PageObject {
  readonly label: string;
  readonly namespace: string;
  readonly name: string;
  readonly findings: PageFinding[];
}

/** The engine has judged and counted all of this. The page picks from it, and its own numbers are lengths of lists. */
export interface PageCase extends Pick<CaseView, 'id' | 'state' | 'rule' | 'severity'> {
  /** Its writer and, in a fight, the other side. */
  readonly users: readonly string[];
  readonly kind: string;
  readonly what: string;
  readonly extent: string;
  readonly cause: string;
  readonly fix: string;
  readonly advice: string;
  /** With no filters yet. */
  readonly commands: readonly { readonly label: string; readonly line: string }[];
  readonly objects: readonly PageObject[];
  /** Says how many of its findings found no room. */
  readonly notice?: string;
}

export interface PageData {
  readonly cases: readonly PageCase[];
  readonly details: readonly Detail[];
  /** Of the command that made the page. */
  readonly filters: PartFilters;
  /** The command that --id completes. */
  readonly restore: string;
}
