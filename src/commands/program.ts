import { createRequire } from 'node:module';
import { Command, type Option } from 'commander';
import { policyOptions, serveOptions } from './flags.js';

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
  return root;
}
