import { isLossRule } from '../policy/vocabulary.js';
import type { Case } from './case.js';
import { clientOf } from './clients.js';
import { type CaseVerb, verbsFor } from './command-lines.js';

export interface NextStep {
  /** Where the case stands, and why this is the command to run. */
  readonly why: string;
  readonly run?: CaseVerb;
  /** The alternative: the start of a sentence, and the command that ends it. */
  readonly otherwise?: readonly [string, CaseVerb];
}

const PRINTS = 'The command prints a Policy, and --apply puts that in force.';
const PLANS = 'The command shows its plan, and --apply carries that out.';
const IF_MEANT = ['If the writes are meant, run', 'allow'] as const;
const STUCK = 'Its writes are being denied, so the writer may be stuck until it is fixed.';
const REPAIRS = 'Until then, repair mode keeps the values and lets the rest of each write through.';

function whileBlocking({ rule, isOpen, isUnrestored }: Case, verbs: readonly CaseVerb[]): NextStep {
  const otherwise = ['To let the writes through, and lose what they take, run', 'allow'] as const;
  if (isOpen && verbs.includes('protect'))
    return {
      why: `${STUCK} Protect the values: repair mode then keeps them and lets the rest of each write through. ${PRINTS}`,
      run: 'protect',
      otherwise,
    };
  if (isUnrestored)
    return { why: `${STUCK} Restore what its earlier writes took. ${PLANS}`, run: 'restore', otherwise };
  const meanwhile = verbs.includes('protect') && rule !== 'deletion' ? ` ${REPAIRS}` : '';
  return {
    why: `${STUCK}${meanwhile} Once it is fixed, see whether the denials have stopped.`,
    run: 'findings',
    otherwise,
  };
}

function whileOpen({ rule, sample }: Case, verbs: readonly CaseVerb[]): NextStep {
  if (!isLossRule(rule))
    return {
      why: `There is nothing here to protect or restore. Fix the writer or, if you can live with it, allow the writes. ${PRINTS}`,
      run: 'allow',
    };
  const canRestore = verbs.includes('restore');
  if (canRestore && clientOf(sample)?.name === 'kubectl')
    return {
      why: `A kubectl command does not repeat by itself, so restore what it took. ${PLANS}`,
      run: 'restore',
      otherwise: IF_MEANT,
    };
  if (verbs.includes('protect'))
    return {
      why: `Protect ${rule === 'deletion' ? 'the objects' : 'the values'}${canRestore ? ' before you restore them, or the writer may take them again' : ' from this writer'}. ${PRINTS}`,
      run: 'protect',
      otherwise: IF_MEANT,
    };
  const why = 'The policy cannot block this loss, so fix the writer';
  return canRestore
    ? { why: `${why}, and then restore what it took. ${PLANS}`, run: 'restore', otherwise: IF_MEANT }
    : { why: `${why} or, if the writes are meant, allow them. ${PRINTS}`, run: 'allow' };
}

/** The one command that a case calls for. */
export function nextStep(found: Case): NextStep {
  const verbs = verbsFor(found);
  if (verbs.length === 0)
    return { why: 'There are too many cases to tell these users apart. Narrow them with --user.' };
  if (found.state === 'blocking') return whileBlocking(found, verbs);
  if (found.state === 'open') return whileOpen(found, verbs);
  if (found.state === 'lost')
    return {
      why: `The policy protects this now, so restore what was taken before. ${PLANS}`,
      run: 'restore',
      otherwise: ['If the writes were meant after all, run', 'allow'],
    };
  if (found.objectsBy.expected === 0) return { why: 'The policy answers this case, so there is nothing to run.' };
  const why = 'Such writes are mostly meant, so there is nothing to run.';
  return verbs.includes('restore') ? { why, otherwise: ['If these were not, run', 'restore'] } : { why };
}
