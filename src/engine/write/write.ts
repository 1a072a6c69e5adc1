import type { JsonObject } from '../fields/json.js';
import { Edit } from './edit.js';
import { FormerOwners } from './former-owners.js';
import { findNoOp, type NoOp } from './no-op.js';
import type { Update } from './update.js';
import { identifyWriter, type Writer } from './writer.js';

/** One UPDATE, understood: its edit, who made it, and whose values it met. */
export class Write extends Edit {
  private knownOwners?: FormerOwners;
  private knownWriter?: Writer;
  private knownNoOp?: NoOp | null;

  get formerOwners(): FormerOwners {
    this.knownOwners ??= new FormerOwners(this);
    return this.knownOwners;
  }

  get writer(): Writer {
    this.knownWriter ??= identifyWriter(this);
    return this.knownWriter;
  }

  get noOp(): NoOp | undefined {
    if (this.knownNoOp === undefined) this.knownNoOp = findNoOp(this) ?? null;
    return this.knownNoOp ?? undefined;
  }

  /** The same write, with another new object. */
  leaving(after: JsonObject): Write {
    return this.as({ after });
  }

  as(changes: Partial<Update>): Write {
    return new Write({ ...this.update, ...changes }, this.progress, this.sources);
  }
}
