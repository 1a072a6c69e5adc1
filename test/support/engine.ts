import jsonPatch from 'fast-json-patch';
import { Guard } from '../../src/engine/guard/guard.js';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { readReview } from '../../src/engine/write/admission-review.js';

export const START = Date.UTC(2026, 0, 1, 10);

/** One replica. A fault would pass for a clean write, so it fails the test. */
export function replica(policy = '', flags = {}, schemas?) {
  const guard = new Guard(new Policy(parsePolicy(policy, 'policy.yaml'), flags));
  if (schemas) guard.schemas = schemas;
  return (review, seenAt = 'validate', second = 0) => {
    const decision = guard.review(readReview(review).update, seenAt, START + second * 1000);
    if (decision.faults.length > 0) throw decision.faults[0].error;
    return decision;
  };
}

/** Most tests of other rules change a value beside what they test. That is an overwrite, so this leaves those out. */
export function engine(...settings) {
  const judge = replica(...settings);
  return (...call) => {
    const decision = judge(...call);
    return { ...decision, findings: decision.findings.filter(({ reason }) => reason !== 'overwritten') };
  };
}

/** `doubtful` says nothing by itself, so the doubt that held goes with it. */
export const summary = ({ findings }) =>
  findings.map(({ rule, severity, reason, doubt, paths }) =>
    [rule, severity, reason === 'doubtful' ? `doubtful/${doubt}` : reason, ...paths].join(' '),
  );
export const verdictOf = (review, policy?, seenAt?) => summary(engine(policy)(review, seenAt));
export const patched = (review, patch) =>
  jsonPatch.applyPatch(structuredClone(review.request.object), structuredClone(patch), true).newDocument;
export const withObject = (review, object) => ({ ...review, request: { ...review.request, object } });

/** The first finding of a write, as the store hands it out. */
export function storedFinding(review, policy?) {
  const { findings, exact } = engine(policy)(review);
  return { ...findings[0], exact: exact.get(findings[0]) };
}

/** Repair mode, as after a person has protected the first loss of this write. */
export function repairing(review) {
  const paths = engine()(review, 'mutate').findings[0].paths.slice(0, 1);
  return JSON.stringify({ mode: 'repair', protect: [{ paths }] });
}
