#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from './commands/program.js';
import { InputError } from './text/input-error.js';

const BAD_USAGE_OR_INPUT = 2;

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT);
  // Exit code 1 means findings, so a crash must not use it.
  console.error(error instanceof InputError ? `patchguard: ${error.message}` : error);
  process.exit(BAD_USAGE_OR_INPUT);
}
