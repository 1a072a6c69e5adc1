import { DOUBTS } from '../doubts.js';
import { error, type Reason, warning } from '../reason.js';

/** It is another's and goes while the write sets something else, but the evidence is weak. */
export const doubtful: Reason = {
  name: 'doubtful',
  judge(evidence, standing) {
    const doubts = DOUBTS.map((doubt) => ({ ...doubt, holds: doubt.holds(evidence, standing) }));
    return (loss) => {
      const doubt = doubts.find(({ holds }) => holds(loss));
      return doubt && { ...warning(doubt.why), doubt: doubt.name };
    };
  },
};

/** It is another's, and goes while the write is busy with something else. */
export const collateral: Reason = { name: 'collateral', judge: () => () => error('') };
