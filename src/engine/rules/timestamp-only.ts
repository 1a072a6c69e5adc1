import type { Rule } from './rule.js';

/** A write that changes nothing and is stored all the same raises resourceVersion, and so wakes its own writer. */
export const timestampOnly: Rule = {
  id: 'timestamp-only',
  timing: 'current',
  inspect(context) {
    const { noOp } = context.write;
    if (!noOp) return [];
    const empties = noOp.empties.map((key) => ['metadata', key]);
    const sendsEmpties = empties.length > 0;
    const change = sendsEmpties ? `an empty value in ${context.named(empties)}` : 'managedFields times';
    return [
      {
        severity: 'warning',
        reason: sendsEmpties ? 'empty-metadata' : 'times-only',
        paths: sendsEmpties ? empties : [['metadata', 'managedFields']],
        owners: [],
        message: `${context.who} changes nothing but ${change}. Such a write still raises resourceVersion and wakes every watcher.`,
        hint: 'Leave empty maps, empty lists and nulls out of what you apply, and skip the write when nothing differs.',
        mayBeUndone: !sendsEmpties,
      },
    ];
  },
};
