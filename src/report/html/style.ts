export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #14171c); --panel: light-dark(#f4f5f7, #1e232b); --line: light-dark(#d5d9e0, #3a424e);
  --ink: light-dark(#1b1f26, #e5e8ed); --quiet: light-dark(#59616e, #9ea7b5); --link: light-dark(#0a55b5, #84b6ff);
  --error: light-dark(#b3202c, #ff8d94); --warning: light-dark(#8f5a00, #efb544); --info: light-dark(#3d668f, #82aede);
  --lost: light-dark(#fdeced, #3a2024);
}
body { max-width: 75rem; margin: auto; padding: 1rem 1.5rem 3rem; font: 15px/1.45 system-ui, sans-serif;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .5rem 0 0; }
h2 { font-size: 1.15rem; margin: 1.5rem 0 .25rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .4rem 0; }
a { color: var(--link); }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.quiet, time, th, dt, .axis { color: var(--quiet); font-size: 13px; font-weight: normal; }
.error { color: var(--error); } .warning { color: var(--warning); } .info { color: var(--info); }
.tag { padding: 0 .45em; border: 1px solid; border-radius: 1em; font-size: 12px; white-space: nowrap; }

header { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem; }
.back { border-color: var(--error); background: var(--error); color: var(--page); }
.notice { padding: .5rem .75rem; border-left: 4px solid var(--error); background: var(--lost); }
form { display: grid; grid-template-columns: repeat(5, minmax(0, 1fr)); align-items: end; gap: .5rem 1rem; margin-top: 1rem;
  padding: .6rem .75rem; border-radius: 6px; background: var(--panel); }
form > :first-child { grid-column: span 2; }
form > div { grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: .25rem 1rem; }
form, label, button { font-size: 13px; }
form > label { display: grid; grid-template-columns: minmax(0, 1fr); }
form > label > * { box-sizing: border-box; width: 100%; height: 1.75rem; }
label:has([type=checkbox]) { display: flex; align-items: center; gap: .25rem; }
select, input { font: inherit; }
output { display: block; padding-top: .75rem; font-weight: bold; }
.more { display: block; margin: .4rem 0; }

.track { padding: .3rem 0; border-bottom: 1px solid var(--line); }
.lane { display: grid; grid-template-columns: 16rem minmax(0, 1fr); align-items: end; padding: 1px 0; font-size: 14px; }
.lane > span { padding-left: 1rem; }
.axis div { display: flex; justify-content: space-between; font-size: 13px; }
svg { width: 100%; height: 28px; fill: currentColor; background: var(--panel); }
svg a { color: inherit; }
svg a:hover { color: var(--link); }
.run { opacity: .5; }
.target { fill: transparent; }

section { margin: .75rem 0; padding: .75rem 1rem; border: 1px solid var(--line); border-radius: 6px; }
table { margin: .25rem 0; border-collapse: collapse; }
th, td { padding: .1rem 1.5rem .1rem 0; text-align: left; vertical-align: top; }
th, td + td { overflow-wrap: normal; }
dl { display: grid; grid-template-columns: max-content 1fr; align-items: baseline; gap: 0 1rem; margin: .25rem 0 .5rem; }
dd { margin: 0; }
.finding { padding: .3rem 0; border-top: 1px solid var(--line); }
summary { display: grid; grid-template-columns: 1rem 1fr max-content; align-items: baseline; gap: 0 .25rem; cursor: pointer; }
summary::before { content: "\\25b8"; }
[open] > summary::before { content: "\\25be"; }
pre { margin: .4rem 0; padding: .5rem .75rem; border-radius: 4px; background: var(--panel); white-space: pre-wrap; }
.diff { background: var(--lost); }
.command { user-select: all; }
del { display: block; text-decoration: none; }
@media (max-width: 62rem) { form { grid-template-columns: repeat(2, minmax(0, 1fr)); } }
@media (max-width: 45rem) {
  body { padding: .5rem .75rem 2rem; }
  section { padding: .5rem; }
  .lane, dl { grid-template-columns: minmax(0, 1fr); }
  .lane > span { padding: 0; }
  .axis div > :nth-child(even) { display: none; }
  summary { grid-template-columns: 1rem 1fr; }
  time { grid-column: 2; }
  th, td { padding-right: .5rem; font-size: 13px; }
}
`;
