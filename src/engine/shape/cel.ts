/** Strings, raw or not and with one quote or three; comments; and the names of well-known types. */
const NO_FIELDS =
  /\b[bB]?[rR]("""|'''|"|').*?\1|("""|'''|"|')(?:\\.|[^\\])*?\2|\/\/[^\n]*|(?<![\w.])google\.protobuf\.\w+/gs;
/** `.name` or `.?name`, unless it is a call. */
const SELECTION = /\.\s*\??\s*([A-Za-z_]\w*)\b(?!\s*\()/g;

const ESCAPES: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** Kubernetes writes `a-b` as `a__dash__b`, and a reserved word such as `namespace` as `__namespace__`. */
function unescaped(name: string): string {
  return name.replace(/__([a-z]+)__/g, (_all, word: string) => (Object.hasOwn(ESCAPES, word) && ESCAPES[word]) || word);
}

/**
 * The fields that a CEL rule mentions, sorted. It needs no parser: a rule's only variables are `self`, `oldSelf` and
 * those of its macros, so every selection is of a field below the rule.
 */
export function fieldsInRule(rule: string): string[] {
  const selections = [...rule.replace(NO_FIELDS, ' ').matchAll(SELECTION)];
  return [...new Set(selections.map(([, name = '']) => unescaped(name)))].sort();
}
