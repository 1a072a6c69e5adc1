import { pathToFileURL } from 'node:url';
import { chromium as playwright } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { patchguard, scratchFile } from '../support/processes.js';
import { asLines, sampleFindings } from '../support/sample-findings.js';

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
    const runs = (rule) =>
      page
        .locator(`.lane[data-rule="${rule}"] .run`)
        .evaluateAll((all) => all.map(({ x, width }) => [x.baseVal.value, x.baseVal.value + width.baseVal.value]));
    const [[, firstEnd], [secondStart]] = await runs('conflict-burst');
    expect(secondStart - firstEnd).toBeGreaterThan(100);
    const loop = await runs('write-loop');
    expect(loop.slice(1).every(([start], at) => start <= loop[at][1])).toBe(true);
    expect(loop.at(-1)[1] - loop[0][0]).toBeGreaterThan(50);
  });

  test('can be filtered, and a loss opened, by keyboard alone', async () => {
    const { page, shown } = await open();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Tab', 'ArrowDown'); // the first rule
    expect([await shown('.finding'), await shown('.track')]).toEqual([2, 1]);
    await press('ArrowUp', 'Tab', 'Tab', 'Tab', 'Space'); // would deny
    expect(await page.locator('output').textContent()).toBe('3 of 49 listed findings shown');
    await press('Shift+Tab');
    await page.keyboard.type('LAB-1');
    expect([await shown('.finding'), await shown('.diff')]).toEqual([1, 0]);
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Enter');
    expect(await page.locator('.diff:visible del').allTextContents()).toEqual(['- spec.network:', '-   vpc: main']);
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
      { ...finding, user: markup, message: markup, restore, object: { name: markup } },
      { ...finding, id: markup, rule: markup },
    ]);
    expect([await page.locator('img').count(), await page.locator('script').count(), errors]).toEqual([0, 1, []]);
    expect(await page.locator('.diff').textContent()).toContain(markup);
    expect(await page.locator('h3').first().textContent()).toBe(`1. ${markup}`);
  });
});
