import { filterWords, shellWord } from '../../../engine/cases/command-lines.js';
import { escapeGlob } from '../../../engine/policy/patterns.js';
import { counted } from '../../../engine/text/phrases.js';
import * as draw from './browser/draw.js';
import * as elements from './browser/elements.js';
import * as main from './browser/main.js';
import * as select from './browser/select.js';

const SHARED = { counted, escapeGlob, filterWords, shellWord };

/** The source text of these functions. So a file in browser/ exports all that it declares, and uses nothing else. */
export const SCRIPT = [SHARED, elements, select, draw, main]
  .flatMap((module) => Object.entries(module).map(([name, code]) => `const ${name} = ${code};`))
  .concat('runPage();')
  .join('\n');
