import { conflictBurst } from './conflict-burst.js';
import { fieldFight } from './field-fight.js';
import { metadataClobber } from './metadata-clobber.js';
import type { Rule } from './rule.js';
import { specClobber } from './spec-clobber.js';
import { staleWrite } from './stale-write.js';
import { statusDiscarded } from './status-discarded.js';
import { statusDrop } from './status-drop.js';
import { statusRollback } from './status-rollback.js';
import { timestampOnly } from './timestamp-only.js';
import { writeLoop } from './write-loop.js';

export const ALL_RULES: readonly Rule[] = [
  specClobber,
  statusDrop,
  metadataClobber,
  writeLoop, // ahead of timestampOnly, whose findings it sums up
  timestampOnly,
  statusDiscarded,
  statusRollback,
  staleWrite,
  conflictBurst,
  fieldFight,
];
