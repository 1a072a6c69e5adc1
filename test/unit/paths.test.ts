import { describe, expect, test } from 'vitest';
import { formatPath } from '../../src/engine/fields/path.js';
import { parsePath, parsePathList } from '../../src/engine/fields/path-parser.js';
import { PathPatterns } from '../../src/engine/policy/patterns.js';

describe('paths', () => {
  test.each([
    ['spec.identityRef', ['spec', 'identityRef']],
    ['metadata.labels["example.com/team"]', ['metadata', 'labels', 'example.com/team']],
    [
      'status.conditions[type=Ready].reason',
      ['status', 'conditions', { names: ['type'], values: ['Ready'] }, 'reason'],
    ],
    ['spec.ports[port=80][protocol=TCP]', ['spec', 'ports', { names: ['port', 'protocol'], values: ['80', 'TCP'] }]],
    ['spec.args[name="a]=b, c"]', ['spec', 'args', { names: ['name'], values: ['a]=b, c'] }]],
    ['["a.b"][""]', ['a.b', '']],
  ])('%s reads and prints alike', (text, steps) => {
    expect(parsePath(text)).toEqual(steps);
    expect(formatPath(steps)).toBe(text);
  });

  test('a mistake says where it is and how to write the path', () => {
    expect(() => parsePath('metadata.labels.example.com/team')).toThrow(
      'character 28: quote a key that holds dots or slashes',
    );
    expect(() => parsePath('spec.containers[0]')).toThrow('character 16: name a list item by its key');
  });

  test('a list splits at commas outside quotes, and skips what it cannot read', () => {
    expect(parsePathList(' spec.a , data["x,y"],,spec..b').map(formatPath)).toEqual(['spec.a', 'data["x,y"]']);
  });

  test.each([
    ['metadata.labels.*', 'metadata.labels["example.com/team"]', true],
    ['metadata.labels["example.com/*"]', 'metadata.labels["example.org/team"]', false],
    ['spec.network', 'spec.network.vpc', true],
    ['spec.network.vpc', 'spec.network', false],
    ['spec.net', 'spec.network', false],
    ['spec.ports[port=80]', 'spec.ports[port=80][protocol=TCP].name', true],
    ['spec.ports[*].name', 'spec.ports[port=81].name', true],
    ['**.env', 'spec.containers[name=a].env[name=B]', true],
    ['data["a\\\\*"]', 'data.ab', false],
    ['data["a\\\\*"]', 'data["a*"]', true],
  ])('the pattern %s covers %s: %s', (pattern, path, covers) => {
    expect(PathPatterns.of([pattern]).covers(parsePath(path))).toBe(covers);
  });
});
