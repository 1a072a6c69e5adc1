import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { chromium as playwright } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { replica } from '../support/engine.js';
import { deletionOf, stored, timeAt, writeOf } from '../support/objects.js';
import { scratchFile } from '../support/processes.js';
import { asLines, dayOfFindings, sampleFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const { chromium } = inject('tools');

describe.skipIf(!chromium)('the HTML report', () => {
  let browser;
  beforeAll(async () => {
    browser = await playwright.launch({ executablePath: chromium, args: ['--disable-quic'] });
  });
  afterAll(() => browser?.close());

  async function open(findings = sampleFindings(), { flags = [], ...options } = {}) {
    const { stdout } = await patchguard(['report', '-', '--output=html', ...flags], { input: asLines(findings) });
    const page = await browser.newPage(options);
    const requests = [];
    const errors = [];
    page
      .on('request', (request) => requests.push(request.url()))
      .on('console', (message) => errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(pathToFileURL(scratchFile('report.html', stdout)).href);
    return { page, requests, errors };
  }
  const texts = (page, selector) => page.locator(selector).allTextContents();
  const commandOf = (page, name) => page.getByRole('group', { name }).first().locator('code').textContent();
  const [loss] = sampleFindings();

  test('loads nothing else, and opens with the worst case: its state, fix, commands and diff', async () => {
    const { page, requests, errors } = await open();
    expect([requests.length, errors]).toEqual([1, []]);
    expect(await texts(page, '.tag')).toEqual(['open', 'open', 'open', 'settled']);
    const summary = await page.locator('summary').first().textContent();
    expect(summary).toContain('Enforce mode would deny 3 writes.');
    expect(summary).toContain('Fix: Send a patch');
    expect((await texts(page, 'del')).slice(0, 2)).toEqual(['- spec.network:', '-   vpc: main']);
    expect((await texts(page, '.command span')).slice(0, 5)).toEqual([
      'Next: Protect against these writes',
      'Explain this case',
      'Allow these writes',
      'Restore what was lost',
      'Restore this finding alone',
    ]);
    const bands = (rule) => page.locator(`[data-rule="${rule}"] .timeline > i + b`).count();
    expect([await bands('conflict-burst'), await bands('write-loop')]).toEqual([2, 1]);
  });

  test('a command is copied from the keyboard', async () => {
    const { page } = await open();
    await page.getByText('Clear filters').focus();
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await page.locator(':focus').textContent()).toBe('Copied');
    const command = await commandOf(page, 'Next: Protect');
    await page.getByLabel('Search').focus();
    await page.keyboard.press('ControlOrMeta+V');
    expect(await page.getByLabel('Search').inputValue()).toBe(command);
  });

  test('a link to a finding shows it alone, and Back undoes that in the controls too', async () => {
    const { page } = await open();
    await page.locator('article a').first().click();
    await expect.poll(() => texts(page, 'output')).toEqual(['1 case, with 1 finding']);
    expect(await commandOf(page, 'Restore what')).toContain(`--id ${await page.getByLabel('Search').inputValue()}`);
    await page.goBack();
    await expect.poll(() => texts(page, 'output')).toEqual([`4 cases, with ${sampleFindings().length} findings`]);
    expect(await page.getByLabel('Search').inputValue()).toBe('');
  });

  test('files a fight under both sides, and offers no restore where it would do nothing', async () => {
    const masked = [{ path: 'spec.network', value: { token: '(masked)' } }];
    const { page } = await open([
      { ...loss, id: 'fight', rule: 'field-fight', severity: 'warning', user: 'gitops', owners: ['scaler'] },
      { ...loss, id: 'denied', user: 'denied', action: 'denied' },
      { ...loss, id: 'masked', user: 'masked', restore: undefined, masked, withheld: 'redacted' },
    ]);
    const under = async (user) => {
      await page.locator('[name=user]').selectOption(user);
      return [
        await page.locator('article').textContent(),
        await page.locator('del').count(),
        await page.locator('article .command').count(),
      ];
    };
    expect(await under('scaler')).toEqual([expect.stringContaining('fight'), 0, 0]);
    expect(await under('denied')).toEqual([expect.stringContaining('denied, so nothing was lost'), 0, 0]);
    expect(await under('masked')).toEqual([expect.stringContaining('spec.network were hidden in the log'), 2, 0]);
  });

  test('shows an overwrite as before and after, though its text is hidden, and a deletion as the object', async () => {
    const before = stored({ spec: { size: 1, zone: 'a' } });
    const overwrite = writeOf(before, ({ spec }) => Object.assign(spec, { size: 2, zone: 'b' }));
    const { page } = await open(
      [overwrite, deletionOf(before)].flatMap((review) => replica()(review, 'validate').findings),
    );
    const under = async (rule) => {
      await page.locator('[name=rule]').selectOption(rule);
      return texts(page, 'summary code, del, ins');
    };
    expect(await under('overwrite')).toEqual([
      'overwrites spec.size and spec.zone (set by creator)',
      ...['- spec.size: 1', '+ spec.size: 2', '- spec.zone: (masked)', '+ spec.zone: (masked)'],
    ]);
    expect(await under('deletion')).toEqual([
      'deletes the object (set by creator)',
      ...['- spec:', '-   size: 1', '-   zone: (masked)'],
    ]);
  });

  test('ranks first a case with many denials, even once it is answered, and its retries are one finding', async () => {
    const denial = { ...loss, id: 'denial', user: 'stuck', action: 'denied', stage: 'mutate' };
    const policy = scratchFile('policy.yaml', 'protect: [{ users: [stuck], paths: [spec.network] }]');
    const { page } = await open([...sampleFindings(), denial, { ...denial, time: timeAt(9000), repeats: 1439 }], {
      flags: ['--policy', policy],
    });
    await page.getByLabel('Since').fill(timeAt(8000).slice(0, 19));
    expect(await texts(page, 'output')).toEqual(['1 case, with 1 finding']);
    await page.getByText('Clear filters').click();
    await expect.poll(() => page.locator('section').count()).toBe(5);
    expect(await page.locator('summary').first().textContent()).toContain('1440 writes were denied.');
    expect(await page.locator('article p').first().textContent()).toContain('1440 writes');
  });

  describe("on a day's log", () => {
    const day = dayOfFindings();
    let page;
    let errors;
    beforeAll(async () => {
      ({ page, errors } = await open(day));
    });

    async function choose(on, name, value) {
      const control = on.locator(`form [name=${name}]`);
      if (await control.evaluate(({ tagName }) => tagName === 'SELECT')) await control.selectOption(value);
      else await control.fill(value);
    }

    /** Opens everything, and gives what the total, the cases and the objects say, and how many findings have a message. */
    const counts = () =>
      page.evaluate(() => {
        const closed = () => [...document.querySelectorAll('details:not([open]), .more')];
        while (closed().length > 0)
          for (const each of closed()) {
            if (each.matches('button')) each.click();
            else Object.assign(each, { open: true }).dispatchEvent(new Event('toggle'));
          }
        const all = (selector) => [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);
        const sum = (selector) =>
          all(selector).reduce((total, text) => total + Number(/(\d+) finding/.exec(text)[1]), 0);
        const whole = all('article').filter((text) => text.includes('system:serviceaccount:'));
        return [sum('output'), sum('.counts'), sum('details details summary span'), whole.length];
      });

    test.each([
      ['user', 'system:serviceaccount:addons:prober', ({ user }) => user.endsWith(':prober')],
      ['rule', 'conflict-burst', ({ rule }) => rule === 'conflict-burst'],
      ['worst', 'warning', ({ severity }) => severity === 'warning'],
      ['namespace', 'prod', ({ object }) => object.namespace === 'prod'],
      ['name', 'db-', ({ object }) => object.name.includes('db-')],
      ['search', 'SPEC.network', ({ paths }) => paths.includes('spec.network')],
      ['search', day[500].id, ({ id }) => id === day[500].id],
      ['search', 'while setting', () => false],
      ['since', '2026-01-01T22:00', ({ time }) => time >= '2026-01-01T22'],
    ])('each number is the length of its list under %s=%s', async (name, value, fits) => {
      await page.getByText('Clear filters').click();
      await expect.poll(() => texts(page, 'output')).toEqual([`5 cases, with ${day.length} findings`]);
      await choose(page, name, value);
      expect(await counts()).toEqual(Array(4).fill(day.filter(fits).length));
      expect([errors, await page.locator('.notice').count()]).toEqual([[], 0]);
    });

    test("a command takes just the findings that are shown, under the report's filters and the page's", async () => {
      const losses = day.filter(({ rule }) => rule === 'spec-clobber');
      const since = '2026-01-01T19:00:00Z';
      const { page } = await open(losses, { flags: ['--since', since, '-n', 'p*'] });
      await choose(page, 'namespace', 'prod');
      await choose(page, 'name', 'db');
      await choose(page, 'since', '2026-01-01T01:00');
      for (const label of ['Explain', 'Allow', 'Next: Protect', 'Restore what'])
        expect(await commandOf(page, label)).toMatch(
          new RegExp(` --namespace prod --name '\\*db\\*' --since ${since}$`),
        );
      const flags = (await commandOf(page, 'Restore what')).replaceAll("'", '').split(' ').slice(3);
      const { stdout } = await patchguard(['findings', '-', '--output=jsonl', ...flags], { input: asLines(losses) });
      expect([stdout.trim().split('\n').length, await texts(page, 'output')]).toEqual([2, ['1 case, with 2 findings']]);
    });
  });

  test('past its room it says what it leaves out, and routine findings crowd out no loss', async () => {
    const note = { ...loss, rule: 'stale-write', severity: 'info', wouldDeny: false, restore: undefined };
    const noise = Array.from({ length: 30 }, (_, at) => ({ ...note, id: `${at}`, message: `note ${at}` }));
    // Past vitest, which would rewrite the functions that the page's script is made of.
    const built = (file) => createRequire(import.meta.url)(`../../dist/${file}.js`);
    const { Cases } = built('engine/cases/cases');
    const { CommandLines } = built('engine/cases/command-lines');
    const { Summary } = built('engine/cases/summary');
    const { policyOf, readPolicyParts } = built('io/input/policy-file');
    const { htmlReport } = built('tools/views/html/page');
    const { PageFindings } = built('tools/views/html/page-findings');
    const cases = new Cases(policyOf(await readPolicyParts([])));
    const findings = new PageFindings({ findings: 20, characters: 1000 });
    for (const finding of [...noise, loss]) findings.add(cases.add(finding));
    const lines = new CommandLines([], {});
    const text = htmlReport(new Summary().report(cases, lines, { unreadable: 0 }), cases.all(), findings, lines);
    const page = await browser.newPage();
    await page.goto(pathToFileURL(scratchFile('report.html', text)).href);
    await page.locator('[data-rule=stale-write] summary').click();
    await expect
      .poll(() => texts(page, '.notice'))
      .toEqual([
        'This report is too large for one page. In 1 case, a notice says what is left out.',
        expect.stringMatching(/^The page has no room for 20 more findings of this case, or the values of \d findings/),
      ]);
    expect(await page.locator('del').count()).toBe(2);
  });

  test('follows the system into dark', async () => {
    const { page } = await open(undefined, { colorScheme: 'dark' });
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(20, 23, 28)');
  });

  test('keeps names and values as text', async () => {
    const markup = '"></script><img src=x onerror=alert(1)>';
    const restore = [{ op: 'add', path: '/spec/network', value: markup }];
    const { page, errors } = await open([
      { ...loss, id: "it's $(id)", user: markup, message: markup, restore, object: { name: markup } },
      { ...loss, id: markup, rule: markup, severity: 'warning' },
    ]);
    expect([await page.locator('img').count(), await page.locator('script').count(), errors]).toEqual([0, 2, []]);
    expect(await page.locator('.diff').textContent()).toContain(markup);
    expect(await commandOf(page, 'Restore this')).toBe(`patchguard restore FILE --id 'it'\\''s $(id)'`);
    expect(await page.locator('summary').first().textContent()).toContain(`${markup} on`);
  });
});
