import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { InputError } from '../text/input-error.js';
import { UNNAMED_USER } from '../write/update.js';
import { clusterOptions, objectOptions, policyOptions, serveOptions, sourceOptions, verdictOptions } from './flags.js';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;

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
    .action(async (oldFile, newFile, flags) => {
      process.exitCode = await (await import('./check.js')).check(oldFile, newFile, flags);
    });
  command('replay <files...>', 'judge recorded AdmissionReviews or API server audit logs', verdictOptions()).action(
    async (files, flags) => {
      process.exitCode = await (await import('./replay.js')).replay(files, flags);
    },
  );
  command('findings [files...]', 'list the findings in the store, or in logs', [
    ...sourceOptions(),
    new Option('--output <format>', 'how to print findings').choices(['table', 'jsonl']).default('table'),
  ]).action(async (files, flags) => (await import('./findings.js')).findings(files, flags));
  command('report [files...]', 'rank controllers by their findings', [
    ...sourceOptions(),
    new Option('--output <format>', 'the form of the report')
      .choices(['table', 'json', 'markdown', 'html'])
      .default('table'),
    new Option('--suggest-policy', 'draft allow and protect entries instead').conflicts('output'),
    new Option('--policy <file>', 'show what this policy would have made of the findings'),
    new Option('--fail-on <severity>', 'what makes it exit 1').choices(['error', 'warning', 'never']),
  ]).action(async (files, flags) => {
    process.exitCode = await (await import('./report.js')).report(files, flags);
  });
  command('restore [file]', 'show the plan that puts lost values back, or carry it out', sourceOptions())
    .option('--path <path>', 'restore only this path; repeat for more', (path, paths: string[] = []) => [
      ...paths,
      path,
    ])
    .option('--apply', 'send the patches')
    .action(async (file, flags) => {
      process.exitCode = await (await import('./restore.js')).restore(file, flags);
    });
  command('marks', 'list the marks that repairs and restores have left on objects', [
    ...objectOptions(),
    ...clusterOptions(),
  ])
    .option('--lift', 'take them off')
    .action(async (flags) => {
      process.exitCode = await (await import('./marks.js')).marks(flags);
    });
  command('doctor', 'check an install from end to end, and change nothing', clusterOptions()).action(async (flags) => {
    process.exitCode = await (await import('./doctor.js')).doctor(flags);
  });

  return root.hook('preAction', (_root, chosen) => {
    const { policy, crds = [] } = chosen.opts<{ policy?: string; crds?: string[] }>();
    if ([...chosen.args, policy, ...crds].filter((file) => file === '-').length > 1) {
      throw new InputError('only one file can be -, standard input');
    }
  });
}
