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
  serveOptions,
  showValuesOption,
  sourceOptions,
  verdictOptions,
} from './flags.js';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;

async function exit(code: Promise<number>): Promise<void> {
  process.exitCode = await code;
}

/** Each command loads its own code, so that none pays for another's libraries. */
export function program(): Command {
  const root = new Command('patchguard')
    .description(description ?? '')
    .version(version ?? '')
    .exitOverride();
  const command = (usage: string, summary: string, options: readonly Option[]): Command =>
    options.reduce((made, option) => made.addOption(option), root.command(usage).description(summary));

  command('serve', 'run the admission webhook', serveOptions()).action(async (flags) =>
    (await import('./serve.js')).serve(flags),
  );
  command('policy', 'print the policy in force, the built-in one included', policyOptions())
    .option('--schema', 'print the JSON Schema of a policy file instead')
    .action(async (flags) => (await import('./policy.js')).printPolicy(flags));

  command('check <old> <new>', 'judge the write between two manifests; - is standard input', verdictOptions())
    .addOption(new Option('--subresource <name>', 'the write goes to this subresource').choices(['status']))
    .option('--user <name>', 'the user who writes', UNNAMED_USER)
    .option('--field-manager <name>', "the writer's field manager")
    .action(async (oldFile, newFile, flags) => exit((await import('./check.js')).check(oldFile, newFile, flags)));
  command('replay <files...>', 'judge recorded AdmissionReviews or API server audit logs', verdictOptions()).action(
    async (files, flags) => exit((await import('./replay.js')).replay(files, flags)),
  );
  command('cases [files...]', 'list what is open, the worst first', [
    ...caseOptions(sourceOptions()),
    outputOption('table', 'json'),
  ])
    .option('--all', 'list answered cases, and those with only info, too')
    .action(async (files, flags) => exit((await import('./cases.js')).listCases(files, flags)));
  command('explain <id> [files...]', 'show one case or finding whole', [
    ...caseOptions(),
    outputOption('text', 'markdown'),
    showValuesOption(),
  ]).action(async (id, files, flags) => exit((await import('./cases.js')).explain(id, files, flags)));
  command('allow <id> [files...]', 'answer a case or finding: the write is meant', answerOptions())
    .option('--force', 'allow for good what the built-in policy protects')
    .action(async (id, files, flags) => exit((await import('./allow-protect.js')).answer('allow', id, files, flags)));
  command(
    'protect <id> [files...]',
    'answer a case or finding: block this writer from losing these paths',
    answerOptions(),
  ).action(async (id, files, flags) => exit((await import('./allow-protect.js')).answer('protect', id, files, flags)));
  command('test <command...>', "run an operator's envtest suite, given after --, and judge its writes", [
    new Option('--plant', "give each new custom object another's label, annotation and finalizer"),
    repeatable('--foreign <group>', "plant those, and in this API group's kinds a spec field too"),
    policyOption(),
    showValuesOption(),
    failOnOption().default('warning'),
    new Option('--junit <file>', 'write the result as JUnit XML too'),
    new Option('--record <file>', 'keep the recording, for replay'),
  ]).action(async (words, flags) => exit((await import('./test.js')).test(words, flags)));
  command('findings [files...]', 'list the findings in the store, or in logs', [
    ...sourceOptions(),
    outputOption('table', 'jsonl'),
    showValuesOption(),
  ]).action(async (files, flags) => (await import('./findings.js')).findings(files, flags));
  command(
    'report [files...]',
    'sum findings up by case and controller; with --policy, as that would have judged them',
    [
      ...caseOptions(sourceOptions()),
      outputOption('table', 'json', 'markdown', 'html'),
      new Option('--suggest-policy', 'draft allow and protect entries instead').conflicts('output'),
      showValuesOption(),
      failOnOption(),
    ],
  ).action(async (files, flags) => exit((await import('./report.js')).report(files, flags)));
  command(
    'restore [files...]',
    'show the plan that puts lost values back, or carry it out',
    caseOptions(sourceOptions()),
  )
    .addOption(showValuesOption())
    .addOption(repeatable('--path <path>', 'restore only this path'))
    .option('--apply', 'send the patches')
    .option('--all', 'list every finding, and not only the first of each outcome')
    .action(async (files, flags) => exit((await import('./restore.js')).restore(files, flags)));
  command('marks', 'list the marks that earlier releases left on objects', [
    ...objectOptions(),
    ...clusterOptions(),
    policiesOption().default(HOME_NAMESPACE),
  ])
    .option('--apply', 'store them as protect decisions')
    .option('--lift', 'take them off')
    .action(async (flags) => exit((await import('./marks.js')).marks(flags)));
  command('doctor', 'check an install from end to end, and change nothing', clusterOptions()).action(async (flags) =>
    exit((await import('./doctor.js')).doctor(flags)),
  );

  return root.hook('preAction', (_root, chosen) => {
    const { policy, crds = [] } = chosen.opts<{ policy?: string | string[]; crds?: string[] }>();
    if ([chosen.name() === 'test' ? [] : chosen.args, policy, crds].flat().filter((file) => file === '-').length > 1) {
      throw new InputError('only one file can be -, standard input');
    }
  });
}
