import { jsonText } from '../fields/json-text.js';
import { isLossRule } from '../policy/vocabulary.js';
import { counted, printable } from '../text/phrases.js';
import type { Case } from './case.js';
import { OTHER_USERS } from './cases.js';
import { decisionFor, entryOf, type Verb } from './decision-for-case.js';

const MAX_BYTES = 1_000_000; // a policy file may have 1 MiB

const HEAD = `# A draft in which nothing is live, since no finding shows what its writer meant.
# For each case, take the # off its allow entry if the loss is meant, or off its protect entry if it is not.`;

function draftOf(verb: Verb, found: Case): string[] {
  const usable = found.paths.pressing.filter(({ harms }) => verb === 'allow' || harms.size > 0);
  if (usable.length === 0 && found.rule !== 'deletion') return [];
  const about = `case ${found.id}, ${found.severity}, ${counted(found.openObjects, 'object')}`;
  return [`  ## ${printable(about)}\n  # ${jsonText(entryOf(decisionFor(verb, found)))},`];
}

/** Both answers to each open case of loss. The lists are in brackets, so that they are valid with any entries on. */
export function draftPolicy(cases: readonly Case[]): string {
  const open = cases.filter(({ isOpen, rule, user }) => isOpen && isLossRule(rule) && user !== OTHER_USERS);
  let room = MAX_BYTES;
  const drafts = open
    .map((found) => ({ allow: draftOf('allow', found), protect: draftOf('protect', found) }))
    .filter(({ allow, protect }) => {
      room -= Buffer.byteLength(`${allow}\n${protect}\n`);
      return room >= 0;
    });
  return [
    HEAD,
    ...(room < 0 ? ['# Incomplete: one policy cannot hold it all. Narrow the findings with filters.'] : []),
    ...(['allow', 'protect'] as const).flatMap((verb) => [
      `${verb}: [`,
      ...drafts.flatMap((each) => each[verb]),
      '  ]',
    ]),
  ].join('\n');
}
