export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #14171c); --panel: light-dark(#f4f5f7, #1e232b); --line: light-dark(#d5d9e0, #3a424e);
  --ink: light-dark(#1b1f26, #e5e8ed); --quiet: light-dark(#59616e, #9ea7b5); --link: light-dark(#0a55b5, #84b6ff);
  --red: light-dark(#b3202c, #ff8d94); --amber: light-dark(#8f5a00, #efb544);
  --lost: light-dark(#fdeced, #3a2024); --put: light-dark(#e4f6e8, #1b3324);
}
body { max-width: 75rem; margin: auto; padding: 1rem 1.5rem 3rem; font: 15px/1.45 system-ui, sans-serif;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .5rem 0 0; }
p { margin: .3rem 0; }
a { color: var(--link); }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.quiet { color: var(--quiet); font-size: 13px; }
.blocking, .lost { color: var(--red); } .open { color: var(--amber); } .settled { color: var(--quiet); }
.tag { padding: 0 .45em; border: 1px solid; border-radius: 1em; font-size: 13px; white-space: nowrap; }
.notice { padding: .5rem .75rem; border-left: 4px solid var(--red); background: var(--lost); }

form { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); align-items: end; gap: .5rem 1rem; margin-top: 1rem;
  padding: .6rem .75rem; border-radius: 6px; background: var(--panel); }
form, button { font-size: 13px; }
label > * { box-sizing: border-box; width: 100%; height: 1.75rem; font: inherit; }
output { display: block; padding-top: .75rem; font-weight: bold; }
.more { display: block; margin: .4rem 0; }

.axis { display: flex; justify-content: space-between; padding: 0 1rem 0 2rem; }
.timeline { display: flex; height: 10px; background: var(--panel); }
.timeline > * { flex: 1; }
.timeline > b { background: var(--link); }

section { margin: .5rem 0; padding: .6rem 1rem; border: 1px solid var(--line); border-radius: 6px; }
details { padding-left: 1rem; }
details details { padding-block: .3rem; border-top: 1px solid var(--line); }
summary { list-style-position: outside; cursor: pointer; }
article { margin-bottom: .75rem; }
pre, .command code { margin: 0; padding: .3rem .75rem; border-radius: 4px; background: var(--panel); white-space: pre-wrap; }
.diff { max-height: 24rem; overflow: auto; }
.command { display: grid; grid-template-columns: 15rem minmax(0, 1fr) 4.5rem; align-items: center; gap: 0 .5rem; margin: .35rem 0; font-size: 13px; }
del, ins { display: block; text-decoration: none; background: var(--lost); }
ins { background: var(--put); }
@media (max-width: 45rem) {
  body { padding: .5rem .75rem 2rem; }
  form { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  section { padding: .5rem; }
  .command { grid-template-columns: minmax(0, 1fr) 4.5rem; }
  .command span { grid-column: 1 / -1; }
}
`;
