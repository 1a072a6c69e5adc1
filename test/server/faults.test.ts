import { expect, test, vi } from 'vitest';
import { Guard } from '../../src/engine/guard/guard.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { AdmissionServer } from '../../src/webhook/server/admission-server.js';
import { throttled } from '../../src/webhook/sinks/log.js';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { Recorder } from '../../src/webhook/sinks/recorder.js';
import { clobber } from '../support/objects.js';

test('a rule that throws allows each write, and is counted each time and logged once', async () => {
  const broken = { id: 'spec-clobber', timing: 'current', inspect: (scene) => scene.no.such };
  const [metrics, log] = [new Metrics(), { error: vi.fn() }];
  const guard = new Guard(new Policy(undefined, { mode: 'enforce' }), [broken]);
  const { app } = new AdmissionServer({
    guard,
    metrics,
    recorder: new Recorder([], metrics, throttled(log)),
    requireClientCertificate: false,
  });
  for (const url of ['/mutate', '/validate']) {
    expect((await app.inject({ method: 'POST', url, payload: clobber() })).json().response).toEqual({
      uid: 'request-1',
      allowed: true,
    });
  }
  expect(await metrics.registry.metrics()).toContain('patchguard_internal_errors_total{source="spec-clobber"} 2');
  expect(log.error.mock.calls).toEqual([
    [{ stack: expect.stringContaining('TypeError') }, 'a fault in spec-clobber; the write was allowed'],
  ]);
});
