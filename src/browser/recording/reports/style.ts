export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1b2129; --quiet: #59636e; --line: #dfe3e8; --code: #f0f2f5;
  --passed: #17753a; --failed: #c0262d; --unmet: #8a5a00; --failed-tint: #fff5f5;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d24; --ink: #e6eaef; --quiet: #9aa5b1; --line: #2d353f; --code: #232a33;
    --passed: #56c97b; --failed: #ff8182; --unmet: #e3b341; --failed-tint: #271b1e;
  }
}
.passed { --tone: var(--passed); }
.failed, .failure, .errors { --tone: var(--failed); }
.unmet { --tone: var(--unmet); }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 68rem; margin: auto; padding: 2rem 1.25rem; }
p, ol, ul { margin: 0; padding: 0; list-style: none; }
h1 { margin: 0 0 .5rem; font-size: 1.7rem; line-height: 1.3; }
h2 { margin: 2rem 0 .75rem; font-size: 1.1rem; }
h3 { display: flex; gap: .75rem; align-items: baseline; margin: 0; padding: .7rem 1rem; font-size: 1rem; }
h4 { margin: 1.1rem 0 0; font-size: .9rem; }
code, pre { font: .85em/1.5 ui-monospace, Menlo, Consolas, monospace; background: var(--code); border-radius: 5px; }
code { padding: .1em .35em; }
pre { margin: .3rem 0 0; padding: .5rem .7rem; white-space: pre-wrap; }
footer { margin-top: 2rem; }
.verdict { margin-right: .35rem; padding: .25em .7em; border-radius: 8px; background: var(--tone); color: var(--card); font-size: 1rem; vertical-align: .25em; }
.summary { margin-bottom: .25rem; font-size: 1.05rem; }
.note, .time { color: var(--quiet); font-size: .87rem; font-weight: 400; }
.note, .reason { white-space: pre-wrap; }
.reason { color: var(--tone); }
.time { margin-left: auto; white-space: nowrap; font-variant-numeric: tabular-nums; }
.card { margin-bottom: .9rem; overflow: hidden; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.body { padding: .5rem 1rem 1rem; }
.number { min-width: 1.25rem; color: var(--tone); text-align: center; white-space: nowrap; }
.entry { display: grid; grid-template-columns: 1.25rem minmax(0, 1fr) auto auto; column-gap: .75rem; padding: .6rem 1rem; border-top: 1px solid var(--line); }
.entry > .time { grid-area: 1 / 4; min-width: 3.5rem; padding-top: .1rem; text-align: right; }
.entry > .picture { grid-area: 1 / 3; width: 11rem; }
.entry > .picture:not([open]) img { max-height: 6.25rem; }
.entry > .picture[open] { grid-area: 2 / 1 / 3 / 5; width: auto; margin-top: .6rem; }
.entry.failed { background: var(--failed-tint); }
.mark { color: var(--tone); font-weight: 700; text-align: center; }
.failure { display: flex; flex-wrap: wrap; gap: 1.25rem; padding: 1.1rem 1.25rem; border-left: 4px solid var(--tone); }
.failure > div { flex: 3 1 24rem; min-width: 0; }
.failure > .picture { flex: 2 1 18rem; }
.failure > .picture:not([open]) img { max-height: 24rem; }
.failure > .picture[open] { flex-basis: 100%; }
.headline { margin: .2rem 0; font-size: 1.05rem; font-weight: 600; }
.errors li { margin-top: .5rem; font-size: .92rem; }
.tag { margin-right: .2rem; padding: .05em .5em; border: 1px solid; border-radius: 1em; color: var(--tone); font-size: .78rem; font-weight: 600; white-space: nowrap; }
.picture summary { display: block; cursor: zoom-in; }
.picture[open] summary { cursor: zoom-out; }
.picture img { display: block; max-width: 100%; margin: auto; border: 1px solid var(--line); border-radius: 6px; }
@media (max-width: 40rem) {
  .entry > .picture { grid-area: 2 / 2; margin-top: .5rem; }
}
`;
