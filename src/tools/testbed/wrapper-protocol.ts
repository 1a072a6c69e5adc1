import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { type Binary, flagIn } from './binaries.js';

export interface WrapperSettings {
  readonly port: number;
  readonly secret: string;
  readonly named: Partial<Record<Binary, string>>;
}

/** One line from a wrapper. It waits for a line in answer. */
export interface Message {
  readonly starting?: { readonly name: Binary; readonly args: readonly string[] };
  readonly pid?: number;
  readonly ended?: { readonly code: number; readonly failure?: string };
}

/** The folders that envtest made for a server, and would have removed had it lived to stop it. */
export function removeLeftovers(args: readonly string[]): void {
  for (const folder of [flagIn(args, 'cert-dir'), flagIn(args, 'data-dir')])
    if (folder && basename(folder).startsWith('k8s_test_framework_'))
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
