import type { Area } from '../write/halves.js';

export const REMOVAL_RULES = ['spec-clobber', 'status-drop', 'metadata-clobber'] as const;
/** Their findings hold values that `restore` can put back. */
const LOSS_RULES = [...REMOVAL_RULES, 'overwrite', 'deletion', 'recreate'] as const;
export const BLOCKING_RULES = [...REMOVAL_RULES, 'overwrite', 'deletion', 'timestamp-only'] as const;
export const ADVISORY_RULES = [
  'recreate',
  'status-discarded',
  'status-rollback',
  'stale-write',
  'conflict-burst',
  'write-loop',
  'field-fight',
  'written-back',
] as const;
export const RULE_IDS = [...BLOCKING_RULES, ...ADVISORY_RULES] as const;
export type RuleId = (typeof RULE_IDS)[number];

export const MODES = ['dry-run', 'enforce', 'repair'] as const;
export type Mode = (typeof MODES)[number];

export const ADVISORY_SETTINGS = ['off', 'log', 'warn'] as const;
export const SETTINGS = [...ADVISORY_SETTINGS, 'deny', 'repair'] as const;
export type Setting = (typeof SETTINGS)[number];

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Each blocks all that the one before it does. */
export const BLOCK_LEVELS = ['protected', 'error', 'warning'] as const;
export type BlockLevel = (typeof BLOCK_LEVELS)[number];

/** The reasons of errors that are no guess, and all that `blockAt: protected` blocks. */
export const isFact = (reason: string): boolean => ['protected', 'required', 'after-denial'].includes(reason);

/** The mistakes whose signature makes a loss an error. */
export const BUGS = ['old-types', 'assigned-whole', 'lost-hold'] as const;
export type Bug = (typeof BUGS)[number];

export const isLossRule = (rule: string): boolean => LOSS_RULES.some((id) => id === rule);
export const isRemovalRule = (rule: string): boolean => REMOVAL_RULES.some((id) => id === rule);

/** What a `protect` entry can be against. */
export const HARMS = ['removal', 'overwrite', 'deletion'] as const;
export type Harm = (typeof HARMS)[number];

export const REMOVAL_RULE_OF: Readonly<Record<Area, RuleId>> = {
  spec: 'spec-clobber',
  status: 'status-drop',
  metadata: 'metadata-clobber',
};

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const ALLOW_DELETION = 'patchguard.io/allow-deletion';
export const ALLOW_REMOVAL = 'patchguard.io/allow-removal';

/** Where the chart and install.yaml put the store and the decisions. */
export const HOME_NAMESPACE = 'patchguard-system';
