import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { engine, verdictOf } from '../support/engine.js';
import { clobber, stored, writeOf } from '../support/objects.js';

describe('a wrong policy file', () => {
  test.each([
    ['mode: dry-run\nprotekt: []', 'p.yaml:2: protekt: unknown key; did you mean "protect"?'],
    [
      'mode: enforse',
      'p.yaml:1: mode: "enforse" is not valid; did you mean "enforce"? Use dry-run, enforce or repair.',
    ],
    ['rules:\n  spec-clober: log', 'p.yaml:2: rules.spec-clober: unknown key; did you mean "spec-clobber"?'],
    ['allow:\n  - users: [a]\n    path: [spec]', 'p.yaml:3: allow[0].path: unknown key; did you mean "paths"?'],
    [
      'rules: { write-loop: deny }',
      'rules.write-loop: "deny" is only for spec-clobber, status-drop, metadata-clobber, overwrite, deletion and timestamp-only',
    ],
    ['protect:\n  - kinds: [Widget]', 'p.yaml:2: protect[0].paths: is missing'],
    ['protect:\n  - paths: spec.a', 'p.yaml:2: protect[0].paths: must be a list'],
    [
      'protect:\n  - paths:\n    - spec.a\n    - spec.b/c',
      'p.yaml:4: protect[0].paths[1]: cannot read the path at character 7',
    ],
    ['allow:\n  - reason: why not', 'p.yaml:2: allow[0]: would allow everything'],
    ['allow:\n  - users: []', 'p.yaml:2: allow[0].users: is empty'],
    ['thresholds: { write-loop: { writs: 3 } }', 'did you mean "writes"?'],
    ['mode: enforce\nmode: repair', 'p.yaml:2: not valid YAML: duplicated mapping key'],
    ['mode: enforce\n---\nmode: repair', 'p.yaml:3: a policy is one YAML document'],
    ['allow:\n  - groups:\n    - *.example.com', 'Quote a value that starts with *'],
    [
      '{\n"allow": [\n{ "users": ["a"] },\n{ "reason": "users",\n"users": 1 }\n]\n}',
      'p.yaml:5: allow[1].users: must be',
    ],
    [
      '# why\nallow:\n\n  - users: [a]\n  # how\n  - { users: [b],\n      kinds: [] }',
      'p.yaml:7: allow[1].kinds: is empty',
    ],
    ['```yaml\nmode: enforce\n```', 'Remove the code fence'],
    ['apiVersion: v1\nkind: ConfigMap', 'seems to be a Kubernetes object, not a policy'],
  ])('%j', (text, message) => {
    expect(() => parsePolicy(text, 'p.yaml')).toThrow(message);
  });
});

describe('a policy', () => {
  test.each([
    '---\r\n# why\r\nmode: enforce\r\n',
    '# why\rmode: enforce\r',
    '{"mode": "enforce"}',
    'mode: enforce\nallow:\n  # - users: [a]\n---\n',
  ])('reads the same as %j', (text) =>
    expect(parsePolicy(text, 'p.yaml')).toEqual(parsePolicy('mode: enforce', 'p.yaml')),
  );

  test('takes the last override that fits, which --mode leaves alone and --dry-run outranks', () => {
    const policy = 'overrides: [{ namespaces: ["prod-*"], mode: enforce }, { namespaces: [prod-lab], mode: repair }]';
    const modes = (flags) =>
      ['dev', 'prod-eu', 'prod-lab'].map((namespace) => engine(policy, flags)(clobber({ namespace })).findings[0].mode);
    expect(modes({})).toEqual(['dry-run', 'enforce', 'repair']);
    expect(modes({ mode: 'repair' })).toEqual(['repair', 'enforce', 'repair']);
    expect(modes({ mode: 'repair', dryRun: true })).toEqual(['dry-run', 'dry-run', 'dry-run']);
  });

  test.each([
    ['{ users: ["*:wri*"], paths: [spec.network] }', 0],
    ['{ managers: [controller] }', 0],
    ['{ users: [other], paths: [spec.network] }', 1],
    ['{ paths: [spec.network.vpc] }', 1],
    ['{ kinds: [Gadget] }', 1],
    ['{ users: ["*:writer"], rules: [status-drop] }', 1],
  ])('that allows %s leaves %i findings', (entry, left) => {
    expect(verdictOf(clobber(), `allow: [${entry}]`)).toHaveLength(left);
  });

  test('can drop the built-in one', () => {
    const machine = stored({
      apiVersion: 'cluster.x-k8s.io/v1beta1',
      kind: 'Machine',
      spec: { providerID: 'a://1', version: 'v1' },
    });
    const write = writeOf(machine, ({ spec }) => delete spec.providerID);
    expect(verdictOf(write)).toEqual(['spec-clobber error protected spec.providerID']);
    expect(verdictOf(write, 'builtIn: no')).toEqual(['spec-clobber info bare-removal spec.providerID']);
  });
});
