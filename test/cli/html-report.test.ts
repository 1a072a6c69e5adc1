import { pathToFileURL } from 'node:url';
import { chromium as playwright } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { patchguard, scratchFile } from '../support/processes.js';
import { asLines, dayOfFindings, sampleFindings } from '../support/sample-findings.js';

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
    return { page, requests, errors, shown: (selector) => page.locator(`${selector}:visible`).count() };
  }

  test('loads nothing else, and shows two bursts apart and a loop as one long band', async () => {
    const { page, requests, errors } = await open();
    expect([requests.length, errors]).toEqual([1, []]);
    const bands = (rule) => page.locator(`.lane[data-rule="${rule}"] .run`).count();
    expect([await bands('conflict-burst'), await bands('write-loop')]).toEqual([2, 1]);
  });

  test('can be filtered, and a loss opened, by keyboard alone', async () => {
    const { page, shown } = await open();
    await page.getByLabel('Would deny').focus();
    await page.keyboard.press('Space');
    expect([await shown('.finding'), await shown('.track')]).toEqual([2, 1]);
    await page.getByText('Clear filters').press('Enter');
    await expect.poll(() => shown('.track')).toBe(3);
    await page.locator('summary').first().press('Enter');
    await expect
      .poll(() => page.locator('.diff:visible del').allTextContents())
      .toEqual(['- spec.network:', '-   vpc: main']);
    expect(await page.locator('.command').textContent()).toMatch(/^patchguard restore FILE --id [0-9a-f]{16}$/);
  });

  describe("on a day's log", () => {
    const day = dayOfFindings();
    let page;
    let errors;
    beforeAll(async () => {
      ({ page, errors } = await open(day));
    });

    /** The number of findings that each part of the page shows. */
    const counts = () =>
      page.evaluate(() => {
        while (document.querySelector('.more:not(.ids *)')) document.querySelector('.more:not(.ids *)').click();
        const sum = (selector, pattern) =>
          [...document.querySelectorAll(selector)].reduce(
            (all, { textContent }) => all + Number(pattern.exec(textContent)?.[1] ?? 1),
            0,
          );
        return {
          total: sum('output', /^(\d+)/),
          tables: sum('td:nth-child(3)', /(\d+)/),
          lanes: sum('.lane .quiet', /(\d+)$/),
          bars: sum('.bar title', /^(\d+)/),
          list: sum('summary > span', / (\d+) findings/),
        };
      });
    const agreeOn = (count) =>
      expect.poll(counts).toEqual({ total: count, tables: count, lanes: count, bars: count, list: count });
    const go = (hash) => page.evaluate((to) => location.assign(`#${to}`), hash);

    test.each([
      ['controller', 'system:serviceaccount:addons:prober', ({ user }) => user.endsWith(':prober')],
      ['rule', 'spec-clobber', ({ rule }) => rule === 'spec-clobber'],
      ['severity', 'warning', ({ severity }) => severity === 'warning'],
      ['namespace', 'prod', ({ object }) => object.namespace === 'prod'],
      ['object', 'Widget tenant-1/app', ({ object }) => object.namespace === 'tenant-1'],
      ['search', 'PROD/', ({ object }) => object.namespace.endsWith('prod')],
      ['search', 'spec.network', ({ paths }) => paths.includes('spec.network')],
      ['search', day[700].id, ({ id }) => id === day[700].id],
      ['search', 'while setting', () => false],
      ['id', day[9].id, ({ id }) => id === day[9].id],
      ['from', '2026-01-01T20:00', ({ time }) => time >= '2026-01-01T20'],
      ['to', '2026-01-01T02:59:59', ({ time }) => time < '2026-01-01T03'],
      ['deny', true, ({ wouldDeny }) => wouldDeny],
      ['back', true, ({ object }) => object.namespace === 'staging'],
    ])('counts, timeline and list agree under %s=%s', async (name, value, fits) => {
      await page.getByText('Clear filters').click();
      await agreeOn(day.length);
      const control = page.locator(`form [name=${name}]`);
      if (value === true) await control.check();
      else if (await control.evaluate(({ tagName }) => tagName === 'SELECT')) await control.selectOption(value);
      else await control.fill(value);
      await agreeOn(day.filter(fits).length);
      expect(errors).toEqual([]);
    });

    test('repeats take one row, what came back is first, and the worst objects follow the filter', async () => {
      await go('severity=error');
      await expect
        .poll(() => page.locator('summary').first().textContent())
        .toMatch(/staging.*written back 1440 findings/);
      await go('namespace=prod');
      await expect
        .poll(() => page.locator('dd a').allTextContents())
        .toEqual([0, 1, 2].map((at) => `Widget prod/db-${at}`));
    });

    test('bands and bars lead to their findings, and Back undoes it in the controls too', async () => {
      await go('rule=write-loop');
      await expect.poll(() => page.locator('.run').count()).toBe(2);
      await page.locator('.run').last().click();
      await agreeOn(120);
      await page.goBack();
      await agreeOn(720);
      expect([await page.getByLabel('From').inputValue(), await page.locator('[name=rule]').inputValue()]).toEqual([
        '',
        'write-loop',
      ]);
      const bar = page.locator('.bar').nth(5);
      const count = Number.parseInt(await bar.textContent(), 10);
      await bar.click();
      await agreeOn(count);
      await page.locator('.ids a').first().click();
      await page.reload();
      await agreeOn(1);
    });
  });

  test('says so when it has no room, and still lists another controller and each error', async () => {
    const [loss] = sampleFindings();
    const note = { ...loss, rule: 'stale-write', severity: 'info', wouldDeny: false, restore: undefined };
    const noise = Array.from({ length: 2510 }, (_, at) => ({ ...note, id: `${at}`, object: { name: `${at}` } }));
    const { page } = await open([...noise, { ...note, id: 'other', user: 'other' }, loss]);
    expect(await page.locator('.notice').textContent()).toMatch(/incomplete.*leaves 10 findings out/);
    expect([await page.locator('section').count(), await page.locator('.tag.error').count()]).toEqual([2, 1]);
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
      { ...finding, id: markup, rule: markup },
    ]);
    expect([await page.locator('img').count(), await page.locator('script').count(), errors]).toEqual([0, 2, []]);
    expect(await page.locator('.diff').textContent()).toContain(markup);
    expect(await page.locator('.command').textContent()).toBe(`patchguard restore FILE --id 'it'\\''s $(id)'`);
    expect(await page.locator('h3').first().textContent()).toBe(`1. ${markup}`);
  });
});
