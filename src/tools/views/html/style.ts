export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #14171c); --panel: light-dark(#f4f5f7, #1e232b); --line: light-dark(#d5d9e0, #3a424e);
  --ink: light-dark(#1b1f26, #e5e8ed); --quiet: light-dark(#59616e, #9ea7b5); --link: light-dark(#0a55b5, #84b6ff);
  --error: light-dark(#b3202c, #ff8d94); --warning: light-dark(#8f5a00, #efb544); --info: light-dark(#3d668f, #82aede);
  --lost: light-dark(#fdeced, #3a2024); --put: light-dark(#e4f6e8, #1b3324);
}
body { max-width: 75rem; margin: auto; padding: 1rem 1.5rem 3rem; font: 15px/1.45 system-ui, sans-serif;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .5rem 0 0; }
h2 { font-size: 1.15rem; margin: 1.5rem 0 .25rem; }
p { margin: .4rem 0; }
a { color: var(--link); }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.quiet, .axis { color: var(--quiet); font-size: 13px; font-weight: normal; }
.error { color: var(--error); } .warning { color: var(--warning); } .info { color: var(--info); }
.tag { padding: 0 .45em; border: 1px solid; border-radius: 1em; font-size: 12px; white-space: nowrap; }

header { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem; }
.notice { padding: .5rem .75rem; border-left: 4px solid var(--error); background: var(--lost); }
form { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); align-items: end; gap: .5rem 1rem; margin-top: 1rem;
  padding: .6rem .75rem; border-radius: 6px; background: var(--panel); }
form, label, button { font-size: 13px; }
form > label { display: grid; grid-template-columns: minmax(0, 1fr); }
form > label > * { box-sizing: border-box; width: 100%; height: 1.75rem; }
select, input { font: inherit; }
output { display: block; padding-top: .75rem; font-weight: bold; }
.more { display: block; margin: .4rem 0; }

.axis { display: flex; justify-content: space-between; padding: 0 1rem 0 2rem; }
svg { display: block; width: 100%; height: 28px; margin-top: .25rem; fill: currentColor; background: var(--panel); }
svg a { color: inherit; }
svg a:hover { color: var(--link); }
.run { opacity: .5; }
.target { fill: transparent; }

section { margin: .5rem 0; padding: .5rem 1rem; border: 1px solid var(--line); border-radius: 6px; }
details { padding-left: 1rem; }
details details { padding-block: .3rem; border-top: 1px solid var(--line); }
summary { list-style-position: outside; cursor: pointer; }
pre { margin: .3rem 0; padding: .3rem .75rem; border-radius: 4px; background: var(--panel); white-space: pre-wrap; }
.diff { max-height: 24rem; overflow: auto; }
.command { user-select: all; }
del, ins { display: block; text-decoration: none; background: var(--lost); }
ins { background: var(--put); }
@media (max-width: 45rem) {
  body { padding: .5rem .75rem 2rem; }
  form { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  section { padding: .5rem; }
  .axis > :nth-child(even) { display: none; }
}
`;
