import { CommandLines } from '../engine/cases/command-lines.js';
import { builtInsAllowed, decisionFor, manifestOf, type Verb } from '../engine/cases/decision-for-case.js';
import { textField } from '../engine/fields/json.js';
import { yamlText } from '../engine/fields/yaml-text.js';
import { readDecision } from '../engine/policy/decisions.js';
import { InputError } from '../engine/text/input-error.js';
import { listed, printable } from '../engine/text/phrases.js';
import { coverage } from '../tools/views/coverage.js';
import { print, say } from '../tools/views/terminal.js';
import type { CaseFlags } from './flags.js';
import { decisionsAt, findCase } from './read-cases.js';

interface AnswerFlags extends CaseFlags {
  readonly path?: readonly string[];
  /** In seconds. */
  readonly for?: number;
  readonly reason?: string;
  readonly force?: boolean;
  readonly apply?: boolean;
}

/** Standard output is the manifest alone, so that it can go to a file. */
export async function answer(verb: Verb, id: string, files: readonly string[], flags: AnswerFlags): Promise<number> {
  const { found, finding } = await findCase(id, files, flags);
  const given = decisionFor(verb, found, { ...flags, paths: flags.path ?? [], ofFinding: finding?.paths });
  const vital = builtInsAllowed(given);
  if (vital.length > 0 && !flags.for && !flags.force)
    throw new InputError(
      `the built-in policy protects ${listed(vital)}: pass --for to allow it for a time, or --force`,
    );
  const expires = flags.for ? new Date(Date.now() + flags.for * 1000).toISOString().replace(/\.\d+/, '') : undefined;
  const namespace = decisionsAt(flags);
  const manifest = manifestOf(given, { namespace, reason: flags.reason, expires });
  const { problem } = readDecision(manifest);
  if (problem) throw new InputError(`${problem}. Name fewer paths with --path.`);

  const lines = new CommandLines(files, flags);
  coverage(given, expires).forEach(say);
  if (flags.apply) {
    const { applyDecisions } = await import('../io/decisions/decision-api.js');
    const { loadKubeConfig } = await import('../io/kube/kubeconfig.js');
    await applyDecisions(loadKubeConfig(flags), namespace, [manifest]);
    await print(
      printable(`Applied. To take it back: ${lines.takeBack(namespace, textField(manifest.metadata, 'name'))}`),
    );
  } else {
    // In double quotes, what `printable` escapes reads back the same.
    const yaml = yamlText(manifest, { forceQuotes: true });
    await print(yaml.trimEnd().split('\n').map(printable).join('\n'));
  }
  const { restore } = lines.forCase(found);
  if (verb === 'protect' && restore) say(`Once it is in force, this shows how to put back what was lost: ${restore}`);
  return 0;
}
