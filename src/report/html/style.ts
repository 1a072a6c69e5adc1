export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #14171c); --panel: light-dark(#f4f5f7, #1e232b); --line: light-dark(#d5d9e0, #3a424e);
  --ink: light-dark(#1b1f26, #e5e8ed); --quiet: light-dark(#59616e, #9ea7b5); --link: light-dark(#0a55b5, #84b6ff);
  --error: light-dark(#b3202c, #ff8d94); --warning: light-dark(#8f5a00, #efb544); --info: light-dark(#3d668f, #82aede);
  --lost: light-dark(#fdeced, #3a2024);
}
[hidden] { display: none !important; }
body { max-width: 75rem; margin: auto; padding: 1rem 1.5rem 3rem; font: 15px/1.45 system-ui, sans-serif;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .5rem 0 0; }
h2 { font-size: 1.15rem; margin: 1.5rem 0 .25rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .4rem 0; }
a { color: var(--link); }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.quiet, time, output, th, dt, .axis { color: var(--quiet); font-size: 13px; font-weight: normal; }
.error { color: var(--error); } .warning { color: var(--warning); } .info { color: var(--info); }
.tag { padding: 0 .45em; border: 1px solid; border-radius: 1em; font-size: 12px; white-space: nowrap; }

form { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem 1rem; margin-top: 1rem; padding: .6rem .75rem;
  border-radius: 6px; background: var(--panel); }
label { display: grid; font-size: 13px; }
label:has([type=checkbox]) { display: flex; align-items: center; gap: .25rem; }
select, input { max-width: 14rem; font: inherit; }

.track { padding: .3rem 0; border-top: 1px solid var(--line); }
.lane { display: grid; grid-template-columns: 16rem 1fr; align-items: end; padding: 1px 0; font-size: 14px; }
.track .lane > span { padding-left: 1rem; }
.axis { position: sticky; top: 0; background: var(--page); }
.axis div { display: flex; justify-content: space-between; }
svg { width: 100%; height: 22px; fill: currentColor; background: var(--panel); }
.run { opacity: .4; }

section { margin: .75rem 0; padding: .75rem 1rem; border: 1px solid var(--line); border-radius: 6px; }
table { width: 100%; margin: .25rem 0; border-collapse: collapse; }
th, td { padding: .15rem 1rem .15rem 0; text-align: left; vertical-align: top; }
th, td:not(:last-child) { white-space: nowrap; }
td:last-child { width: 100%; }
dl { display: grid; grid-template-columns: max-content 1fr; align-items: baseline; gap: 0 1rem; margin: .25rem 0 .5rem; }
dd { margin: 0; }
.finding { padding: .3rem 0; border-top: 1px solid var(--line); }
summary { cursor: pointer; }
time { float: right; }
.diff { margin: .4rem 0; padding: .5rem .75rem; border-radius: 4px; background: var(--lost); white-space: pre-wrap; }
del { display: block; text-decoration: none; }
@media (max-width: 45rem) {
  .lane, dl { grid-template-columns: 1fr; }
  time { float: none; }
  th, td:not(:last-child) { white-space: normal; overflow-wrap: normal; }
  tr > :last-child { display: none; }
}
`;
