import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SlimDocument } from '../../src/io/schemas/slim-document.js';

const awkward = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', 'é', 'a', '"description":"', '"paths":{') });

test('paths and descriptions are emptied and all else is kept, wherever the chunks end', () => {
  const document = (text, description, paths) => ({
    paths,
    components: { description, properties: { description: { default: text, description }, paths: { rule: text } } },
  });
  fc.assert(
    fc.property(awkward, awkward, fc.integer({ min: 1, max: 40 }), (text, description, size) => {
      const bytes = Buffer.from(JSON.stringify(document(text, description, { [text]: { get: { description } } })));
      const slim = new SlimDocument();
      for (let at = 0; at < bytes.length; at += size) slim.add(bytes.subarray(at, at + size));
      expect(JSON.parse(slim.text)).toEqual(document(text, '', {}));
    }),
  );
});
