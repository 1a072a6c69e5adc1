import { pathToFileURL } from 'node:url';
import { chromium as playwright } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { timeAt } from '../support/objects.js';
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

  async function open(findings = sampleFindings(), options = {}) {
    const { stdout } = await patchguard(['report', '-', '--output=html'], { input: asLines(findings) });
    const page = await browser.newPage(options);
    const [requests, errors] = [[], []];
    page
      .on('request', (request) => requests.push(request.url()))
      .on('console', (message) => errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(pathToFileURL(scratchFile('report.html', stdout)).href);
    return { page, requests, errors };
  }

  test('loads nothing else, and shows two bursts apart and a loop as one long band', async () => {
    const { page, requests, errors } = await open();
    expect([requests.length, errors]).toEqual([1, []]);
    const bands = (rule) => page.locator(`[data-rule="${rule}"] .run`).count();
    expect([await bands('conflict-burst'), await bands('write-loop')]).toEqual([2, 1]);
  });

  test('opens with the worst open case, its diff and its commands, a few keys away', async () => {
    const { page } = await open();
    expect(await page.locator('h2').allTextContents()).toEqual(['Open cases (3)', 'Answered, or only info (1)']);
    expect(await page.locator('del').allTextContents()).toEqual(['- spec.network:', '-   vpc: main']);
    expect((await page.locator('.command').allTextContents()).map((text) => text.split(' ')[1])).toEqual([
      'explain',
      'allow',
      'protect',
      'restore',
      'restore',
    ]);
    await page.getByText('Clear filters').focus();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.locator('.diff:visible').count()).toBe(0);
  });

  test('Back finds open what was open, a burst leads to its conflicts, and a link to a finding shows it', async () => {
    const { page } = await open(undefined, { viewport: { width: 900, height: 400 } });
    await page.locator('[data-rule=conflict-burst] summary b').click();
    await page.getByText('Its conflicts').click();
    await expect.poll(() => page.locator('output').textContent()).toBe('40 of 49 findings, in 1 case.');
    await page.goBack();
    await expect.poll(() => page.getByText('Its conflicts').isVisible()).toBe(true);
    const [{ id }] = sampleFindings();
    const other = await browser.newPage({ viewport: { width: 900, height: 400 } });
    await other.goto(`${page.url().split('#')[0]}#search=${id}`);
    expect(await other.locator('.restore').allTextContents()).toEqual([`patchguard restore FILE --id ${id}`]);
    expect(await other.evaluate(() => scrollY)).toBeGreaterThan(0);
  });

  test('files a fight under both sides, and offers no restore where it would do nothing', async () => {
    const [loss] = sampleFindings();
    const masked = [{ path: 'spec.network', value: { token: '(masked)' } }];
    const { page } = await open([
      { ...loss, id: 'fight', rule: 'field-fight', severity: 'warning', user: 'gitops', owners: ['scaler'] },
      { ...loss, id: 'denied', user: 'denied', action: 'denied' },
      { ...loss, id: 'masked', user: 'masked', restore: undefined, masked, withheld: 'redacted' },
    ]);
    const under = async (user) => {
      await page.getByLabel('Controller').selectOption(user);
      return [
        await page.locator('article').textContent(),
        await page.locator('del').count(),
        await page.locator('.restore').count(),
      ];
    };
    expect(await under('scaler')).toEqual([expect.stringContaining('fight'), 0, 0]);
    expect(await under('denied')).toEqual([expect.stringContaining('denied, so nothing was lost'), 0, 0]);
    expect(await under('masked')).toEqual([expect.stringContaining('spec.network were hidden in the log'), 2, 0]);
  });

  describe("on a day's log", () => {
    const day = dayOfFindings();
    let page;
    let errors;
    beforeAll(async () => {
      ({ page, errors } = await open(day));
    });

    /** What each part of the page adds up to. */
    const counts = () =>
      page.evaluate(() => {
        const sum = (selector, pattern) =>
          [...document.querySelectorAll(selector)].reduce(
            (all, { textContent }) => all + Number(pattern.exec(textContent)[1]),
            0,
          );
        const cases = 'section > details > summary .counts';
        return [sum('output', /^(\d+)/), sum(cases, / in (\d+)/), sum(cases, /^(\d+)/), sum('.bar title', /^(\d+)/)];
      });
    function agreeOn(findings) {
      const writes = findings.reduce((sum, { count = 1 }) => sum + count, 0);
      return expect.poll(counts).toEqual([findings.length, findings.length, writes, writes]);
    }
    const go = (hash) => page.evaluate((to) => location.assign(`#${to}`), hash);

    test.each([
      ['controller', 'system:serviceaccount:addons:prober', ({ user }) => user.endsWith(':prober')],
      ['rule', 'spec-clobber', ({ rule }) => rule === 'spec-clobber'],
      ['severity', 'warning', ({ severity }) => severity === 'warning'],
      ['namespace', 'prod', ({ object }) => object.namespace === 'prod'],
      ['search', 'tenant-1/', ({ object }) => object.namespace === 'tenant-1'],
      ['search', 'PROD/', ({ object }) => object.namespace.endsWith('prod')],
      ['search', 'spec.network', ({ paths }) => paths.includes('spec.network')],
      ['search', 'write-loop', ({ rule }) => rule === 'write-loop'],
      ['search', 'while setting', () => false],
      ['from', '2026-01-01T20:00', ({ time }) => time >= '2026-01-01T20'],
      ['to', '2026-01-01T00:20:00', ({ time }) => time < '2026-01-01T00:20:01'],
    ])('counts, timelines and cases agree under %s=%s', async (name, value, fits) => {
      await page.getByText('Clear filters').click();
      await agreeOn(day);
      const control = page.locator(`form [name=${name}]`);
      if (await control.evaluate(({ tagName }) => tagName === 'SELECT')) await control.selectOption(value);
      else await control.fill(value);
      await agreeOn(day.filter(fits));
      expect(errors).toEqual([]);
    });

    test('a band leads to its findings, and Back undoes that in the controls too', async () => {
      const loops = day.filter(({ rule }) => rule === 'write-loop');
      await go('rule=write-loop');
      await expect.poll(() => page.locator('.run').count()).toBe(2);
      await page.locator('.run').last().click();
      await agreeOn(loops.slice(-120));
      await page.goBack();
      await agreeOn(loops);
      expect([await page.getByLabel('From').inputValue(), await page.locator('[name=rule]').inputValue()]).toEqual([
        '',
        'write-loop',
      ]);
    });
  });

  test('past its room it drops names and says so, but no count, time or other case', async () => {
    const [loss] = sampleFindings();
    const note = { ...loss, rule: 'stale-write', severity: 'info', wouldDeny: false, restore: undefined };
    const noise = Array.from({ length: 5010 }, (_, at) => ({
      ...note,
      id: `${at}`,
      time: timeAt(at),
      object: { name: `${at}` },
    }));
    const { page } = await open([...noise, { ...note, id: 'other', user: 'other' }, loss]);
    expect(await page.locator('.notice').first().textContent()).toMatch(
      /^10 findings are counted under "\(other objects\)"/,
    );
    expect(await page.locator('section > details > summary .counts').allTextContents()).toEqual([
      expect.stringMatching(/^1 write in 1 finding, enforce/),
      '5010 writes in 5010 findings, last 2026-01-01 11:23:29',
      expect.stringMatching(/^1 write in 1 finding, last/),
    ]);
    expect(await page.locator('del').count()).toBe(2);
  });

  test('follows the system into dark, and the theme control out of it', async () => {
    const { page } = await open(undefined, { colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe('rgb(20, 23, 28)');
    await page.getByLabel('Theme').selectOption('light');
    expect(await background()).toBe('rgb(255, 255, 255)');
  });

  test('keeps names and values as text', async () => {
    const markup = '"></script><img src=x onerror=alert(1)>';
    const [finding] = sampleFindings();
    const restore = [{ op: 'add', path: '/spec/network', value: markup }];
    const { page, errors } = await open([
      { ...finding, id: "it's $(id)", user: markup, message: markup, restore, object: { name: markup } },
      { ...finding, id: markup, rule: markup, severity: 'warning' },
    ]);
    expect([await page.locator('img').count(), await page.locator('script').count(), errors]).toEqual([0, 2, []]);
    expect(await page.locator('.diff').textContent()).toContain(markup);
    expect(await page.locator('.restore').textContent()).toBe(`patchguard restore FILE --id 'it'\\''s $(id)'`);
    expect(await page.locator('summary').first().textContent()).toContain(`spec-clobber ${markup} on`);
  });
});
