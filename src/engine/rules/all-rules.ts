import { conflictBurst } from './conflict-burst.js';
import { deletion } from './deletion.js';
import { fieldFight } from './field-fight.js';
import { metadataClobber, specClobber, statusDrop } from './loss-rules.js';
import { overwrite } from './overwrite.js';
import { recreate } from './recreate.js';
import type { Rule } from './rule.js';
import { staleWrite } from './stale-write.js';
import { statusDiscarded } from './status-discarded.js';
import { statusRollback } from './status-rollback.js';
import { timestampOnly } from './timestamp-only.js';
import { writeLoop } from './write-loop.js';
import { writtenBack } from './written-back.js';

export const ALL_RULES: readonly Rule[] = [
  specClobber,
  statusDrop,
  metadataClobber,
  overwrite,
  deletion,
  recreate,
  writeLoop,
  timestampOnly,
  statusDiscarded,
  statusRollback,
  staleWrite,
  conflictBurst,
  fieldFight,
  writtenBack,
];
