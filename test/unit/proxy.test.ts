import { afterEach, expect, test, vi } from 'vitest';
import { proxyFor } from '../../src/io/kube/proxy.js';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', 'other.com, example.com', false],
  ['https://api.example.com', 'ample.com', true],
  ['https://api.example.com', '*.EXAMPLE.com', false],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com:6443', 'api.example.com:443', true],
  ['https://api.example.com', 'api.example.com:443', false],
  ['https://10.96.0.1', '10.0.0.0/8', false],
  ['https://11.96.0.1', '10.0.0.0/8,nonsense/99', true],
  ['https://[fd00::1]:6443', 'fd00::/8', false],
  ['https://[fd00::1]:6443', '[fd00::1]:6443', false],
  ['https://api.example.com', '*', false],
  ['https://127.0.0.2:6443', '', false],
  ['https://localhost', '', false],
  ['http://api.example.com', '', false],
])('%s under NO_PROXY=%s goes through HTTPS_PROXY: %s', (server, exempt, isProxied) => {
  for (const name of ['HTTPS_PROXY', 'NO_PROXY', 'HTTP_PROXY', 'http_proxy']) vi.stubEnv(name, '');
  vi.stubEnv('https_proxy', 'proxy.example:3128').stubEnv('no_proxy', exempt);
  expect(proxyFor(server)).toBe(isProxied ? 'http://proxy.example:3128' : undefined);
});
