import assert from 'node:assert/strict';

import { makeReport, pageTest, projectFile } from './harness.js';
import { SOURCE, pageOf, reportOf } from './kernels.js';

const hash = '#view=source';

pageTest("each line's share follows from the profile's counts", async (open) => {
  const { file, json } = reportOf('spread');
  const page = await open(file, { hash });
  const work = json.details[0].lines.map(({ line, metrics }) => ({
    line,
    work: metrics.warp_instructions / 4 + metrics.global_load_sectors + metrics.global_store_sectors,
  }));
  const all = work.reduce((sum, line) => sum + line.work, 0);
  const shown = await page.locator('[data-line]').evaluateAll((rows) =>
    rows.map((row) => ({
      line: Number(row.dataset.line),
      share: parseFloat(row.querySelector('.line-share').textContent.replace('<', '')),
      width: row.querySelector('.useful').offsetWidth + row.querySelector('.wasted').offsetWidth,
      hatched: row.querySelector('.wasted').offsetWidth > 0,
    })),
  );
  assert.equal(shown.length, work.length);
  const widest = Math.max(...shown.map(({ width }) => width));
  const most = Math.max(...work.map((line) => line.work));
  shown.forEach(({ line, share, width, hatched }, index) => {
    assert.equal(line, work[index].line);
    assert.ok(Math.abs(share - (100 * work[index].work) / all) <= 1, `share of line ${line}`);
    assert.ok(Math.abs(width - (widest * work[index].work) / most) <= 2, `bar of line ${line}`);
    assert.equal(hatched, line === 4);
  });
});

pageTest('the keyboard opens a line to its counters and its PTX', async (open) => {
  const { file, json } = reportOf('spread');
  const page = await open(file, { hash });
  const row = page.locator('[data-line="4"]');
  await row.locator('summary').press('Enter');
  const ptx = json.details[0].code.filter((one) => one.line === 4).map((one) => one.ptx);
  assert.deepEqual(await row.locator('.ptx code:not(.machine)').allTextContents(), ptx);
  assert.match(await row.textContent(), /32 sectors a request, where 4 would do/);
  assert.match(await row.locator('tr', { hasText: 'ld.global' }).textContent(), /;LDG.*43232 sectors/);

  await page.reload();
  await page.locator('[data-line="4"][open] .ptx').waitFor();
});

pageTest('a select on which lanes disagreed is said to cost nothing', async (open) => {
  const page = await open(reportOf('choose').file, { hash });
  const row = page.locator('[data-line="9"]');
  assert.deepEqual(await page.locator('.flag').allTextContents(), ['the select cost nothing']);
  await row.locator('summary').click();
  assert.match(await row.textContent(), /disagreed here in 4 of 4 selects, at no cost/);
});

pageTest('lines that did not run are folded, and unfold to the whole file', async (open) => {
  const page = await open(reportOf('choose').file, { hash });
  const lines = page.locator('.line code');
  assert.ok((await lines.count()) < 30);
  while ((await page.locator('.fold').count()) > 0) {
    await page.locator('.fold').first().click();
  }
  assert.deepEqual(await lines.allTextContents(), SOURCE.trimEnd().split('\n'));
});

pageTest('without its text, or with too little of it, a file still shows its lines', async (open) => {
  const { json } = reportOf('spread');
  const [path] = Object.keys(json.sources);
  for (const sources of [{}, { [path]: 'one\r\ntwo\r\n' }]) {
    const page = await open(pageOf('no-text', { ...json, sources }), { hash });
    assert.equal(await page.locator('[data-line]').count(), json.details[0].lines.length);
  }
});

pageTest('a kernel written in PTX shows its instructions', async (open) => {
  const { file } = makeReport(['run', projectFile('shared/kernels/square.launch')]);
  const page = await open(file, { hash });
  assert.match(await page.locator('main').innerText(), /st\.global/);
});

pageTest('in Python, # starts a comment, and // does not', async (open) => {
  const { json } = reportOf('spread');
  const [path] = Object.keys(json.sources);
  const renamed = JSON.parse(JSON.stringify(json).replaceAll(path, '/script.py'));
  const text = 'half = n // 2\nname = "#1"  # Why.\n#pragma unroll\n';
  const page = await open(pageOf('python', { ...renamed, sources: { '/script.py': text } }), { hash });
  assert.deepEqual(await page.locator('.line code .muted').allTextContents(), ['# Why.']);
});
