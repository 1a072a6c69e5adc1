import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { ISSUER_PREFIX, issue } from '../../io/certificates/issue.js';
import { expiryOf, type KeyPair, problemWith } from '../../io/certificates/key-pair.js';

export function pairFiles(directory: string): [cert: string, key: string] {
  return [join(directory, 'tls.crt'), join(directory, 'tls.key')];
}

async function readFiles(directory: string): Promise<KeyPair> {
  const [cert = '', key = ''] = await Promise.all(pairFiles(directory).map((file) => readFile(file, 'utf8'))).catch(
    (error: unknown) => Promise.reject(new InputError(`cannot read the certificate pair: ${messageOf(error)}`)),
  );
  return { cert, key };
}

export async function readPair(directory: string): Promise<KeyPair> {
  const pair = await readFiles(directory);
  const problem = problemWith(pair, Date.now());
  if (problem) throw new InputError(`${directory}: ${problem}`);
  return pair;
}

async function isOursAndExpired(directory: string): Promise<boolean> {
  try {
    const { cert } = await readFiles(directory);
    return new X509Certificate(cert).issuer.includes(ISSUER_PREFIX) && expiryOf(cert) <= Date.now();
  } catch {
    return false; // readPair says what is wrong
  }
}

/** Makes the files where there are none. It never overwrites a certificate or key that someone else made. */
export async function ensurePair(directory: string, hosts: readonly string[], lifetimeSeconds: number): Promise<void> {
  const [certFile, keyFile] = pairFiles(directory);
  if ((existsSync(certFile) || existsSync(keyFile)) && !(await isOursAndExpired(directory))) return;
  const { ca, cert, key } = await issue(hosts, Date.now(), lifetimeSeconds);
  try {
    await mkdir(directory, { recursive: true });
    await writeFile(join(directory, 'ca.crt'), ca);
    await writeFile(keyFile, key, { mode: 0o600 });
    await writeFile(certFile, cert);
  } catch (error) {
    throw new InputError(`cannot make certificates in ${directory}: ${messageOf(error)}`);
  }
}
