import { counted } from '../../../engine/text/phrases.js';
import * as elements from './browser/elements.js';
import * as list from './browser/list.js';
import * as main from './browser/main.js';
import * as selection from './browser/selection.js';
import * as timeline from './browser/timeline.js';

const SHARED = { counted };

/** The source text of these functions. So a file in browser/ exports all that it declares, and uses nothing else. */
export const SCRIPT = [SHARED, elements, selection, timeline, list, main]
  .flatMap((module) => Object.values(module).map(String))
  .concat('runPage();')
  .join('\n');
