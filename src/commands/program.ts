import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { HOME_NAMESPACE } from '../engine/policy/vocabulary.js';
import { InputError } from '../engine/text/input-error.js';
import { UNNAMED_USER } from '../engine/write/update.js';
import {
  answerOptions,
  caseOptions,
  clusterOptions,
  failOnOption,
  objectOptions,
  outputOption,
  policiesOption,
  policyOption,
  policyOptions,
  repeatable,
  showValuesOption,
  sourceOptions,
  verdictOptions,
} from './flags.js';
import { serveOptions } from './serve-flags.js';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;

const SIX_WORDS = `
A write makes a loss, and a finding records it. Findings add up to a case.
The policy answers the case, and restore undoes the loss.
Start with doctor, and then cases. With no files, a command reads the findings in the cluster.`;

async function exit(code: Promise<number>): Promise<void> {
  process.exitCode = await code;
}

/** Each command loads its own code, so that none pays for another's libraries. */
export function program(): Command {
  const root = new Command('patchguard')
    .description(description ?? '')
    .version(version ?? '')
    .addHelpText('after', SIX_WORDS)
    .exitOverride();
  const command = (usage: string, summary: string, options: readonly Option[]): Command =>
    options.reduce((made, option) => made.addOption(option), root.command(usage).description(summary));

  root.commandsGroup('Every day:');
  command('cases [files...]', 'list who loses what, the most pressing first', [
    ...caseOptions(),
    outputOption('table', 'json'),
  ])
    .option('--all', 'list settled cases too')
    .action(async (files, flags) => exit((await import('./cases.js')).listCases(files, flags)));
  command('explain <id> [files...]', "show a case's cause and fix, and what to run next", [
    ...caseOptions(),
    outputOption('text', 'markdown'),
    showValuesOption(),
  ]).action(async (id, files, flags) => exit((await import('./cases.js')).explain(id, files, flags)));
  command('allow <id> [files...]', 'answer a case: its writes are meant', answerOptions())
    .option('--force', 'allow for good what the built-in policy protects')
    .action(async (id, files, flags) => exit((await import('./allow-protect.js')).answer('allow', id, files, flags)));
  command('protect <id> [files...]', 'answer a case: its writes are a bug, so block them', answerOptions()).action(
    async (id, files, flags) => exit((await import('./allow-protect.js')).answer('protect', id, files, flags)),
  );
  command('restore [files...]', 'undo losses: show the plan, or carry it out', caseOptions())
    .addOption(showValuesOption())
    .addOption(repeatable('--path <path>', 'restore only this path'))
    .option('--apply', 'carry the plan out')
    .option('--all', 'list every finding, and not only the first 20 of each outcome')
    .action(async (files, flags) => exit((await import('./restore.js')).restore(files, flags)));
  command('doctor', 'check the install, and say what is worth guarding', clusterOptions()).action(async (flags) =>
    exit((await import('./doctor.js')).doctor(flags)),
  );

  root.commandsGroup('Looking closer:');
  command('findings [files...]', 'list the findings in the store, or in logs', [
    ...sourceOptions(),
    outputOption('table', 'jsonl'),
    showValuesOption(),
  ]).action(async (files, flags) => (await import('./findings.js')).findings(files, flags));
  command('report [files...]', 'sum the cases up as text, JSON or a web page', [
    ...caseOptions(),
    outputOption('table', 'json', 'markdown', 'html'),
    new Option('--suggest-policy', 'draft allow and protect entries instead').conflicts('output'),
    showValuesOption(),
    failOnOption(),
  ]).action(async (files, flags) => exit((await import('./report.js')).report(files, flags)));
  command('policy', 'print a policy file with the built-in policy added', policyOptions())
    .option('--schema', 'print the JSON Schema of a policy file instead')
    .action(async (flags) => (await import('./policy.js')).printPolicy(flags));

  root.commandsGroup('With no install:');
  command('test <command...>', "run an operator's envtest suite, given after --, and judge its writes", [
    new Option('--plant', "give each new custom object another's label, annotation, finalizer and condition"),
    repeatable('--foreign <name>', "plant those, and a spec field too in this API group or kind of another project's"),
    policyOption(),
    showValuesOption(),
    failOnOption().default('warning'),
    new Option('--junit <file>', 'write the result as JUnit XML too'),
    new Option('--record <file>', 'keep the recording, for replay'),
  ]).action(async (words, flags) => exit((await import('./test.js')).test(words, flags)));
  command('check <old> <new>', 'judge the write between two manifests; - is standard input', verdictOptions())
    .addOption(new Option('--subresource <name>', 'the write goes to this subresource').choices(['status']))
    .option('--prune', 'the objects that only OLD has are deleted')
    .option('--recreate', 'each object is deleted and created again, as by kubectl replace --force')
    .option('--user <name>', 'the user who writes', UNNAMED_USER)
    .option('--field-manager <name>', "the writer's field manager")
    .action(async (oldFile, newFile, flags) => exit((await import('./check.js')).check(oldFile, newFile, flags)));
  command('replay <files...>', 'judge recorded AdmissionReviews or API server audit logs', verdictOptions()).action(
    async (files, flags) => exit((await import('./replay.js')).replay(files, flags)),
  );

  root.commandsGroup('Running the webhook:');
  command('serve', 'run the admission webhook', serveOptions()).action(async (flags) =>
    (await import('./serve.js')).serve(flags),
  );
  command('marks', 'list the marks that earlier releases left on objects', [
    ...objectOptions(),
    ...clusterOptions(),
    policiesOption().default(HOME_NAMESPACE),
  ])
    .option('--apply', 'store them as protect decisions')
    .option('--lift', 'take them off')
    .action(async (flags) => exit((await import('./marks.js')).marks(flags)));

  root.helpCommand(true);

  return root.hook('preAction', (_root, chosen) => {
    const { policy, crds = [] } = chosen.opts<{ policy?: string | string[]; crds?: string[] }>();
    if ([chosen.name() === 'test' ? [] : chosen.args, policy, crds].flat().filter((file) => file === '-').length > 1) {
      throw new InputError('only one file can be -, standard input');
    }
  });
}
