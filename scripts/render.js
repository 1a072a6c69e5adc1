// Writes the generated files of deploy/. A test fails while they are out of date.
import { writeFileSync } from 'node:fs';
import { findHelm } from '../test/support/tools.js';
import { installManifest } from './install-manifest.js';
import { policyCrdSchema } from './policy-crd-schema.js';
import { valuesSchema } from './values-schema.js';

writeFileSync(new URL('../deploy/chart/values.schema.json', import.meta.url), valuesSchema());
writeFileSync(new URL('../deploy/chart/files/policy-spec.yaml', import.meta.url), policyCrdSchema());
writeFileSync(new URL('../deploy/install.yaml', import.meta.url), installManifest(findHelm() ?? 'helm'));
