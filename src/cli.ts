#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from './commands/program.js';
import { InputError } from './engine/text/input-error.js';

const BAD_USAGE_OR_INPUT = 2;
const CLOSED_PIPE = 141; // as a shell reports SIGPIPE

// A reader such as `head` may leave early. `serve` carries on, and counts the findings that it loses.
if (process.argv[2] !== 'serve') {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') console.error(`patchguard: cannot write the output: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? CLOSED_PIPE : BAD_USAGE_OR_INPUT);
  });
}

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT);
  // Exit code 1 means findings, so a crash must not use it.
  console.error(error instanceof InputError ? `patchguard: ${error.message}` : error);
  process.exit(BAD_USAGE_OR_INPUT);
}
