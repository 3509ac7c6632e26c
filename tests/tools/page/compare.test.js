import assert from 'node:assert/strict';
import fs from 'node:fs';

import { assertFitsWidth, assertNear, numberIn, PHONE, readChart, rowsOf } from './charts.js';
import { makeReport, pageTest, projectFile, scratchFile } from './harness.js';

const STRIDED = projectFile('shared/kernels/strided.launch');
const RECORDING = projectFile('tests/hardware/h100/kernels/strided.json');
const LOGARITHMIC = { logX: true, logY: true };

pageTest('a true prediction lies on the diagonal, and the table has its numbers', async (open) => {
  const { file, json } = makeReport(['compare', STRIDED, '--against', RECORDING]);
  const page = await open(file);
  assert.match(await page.locator('.verdict').textContent(), /^No mismatch/);
  const { series } = await readChart(page.locator('.chart'), LOGARITHMIC);
  const metrics = Object.entries(json.launches[0].metrics).filter(
    ([, { verdict, simulated, measured }]) => verdict !== 'one-sided' && simulated + measured > 0,
  );
  const equal = metrics.filter(([, { verdict }]) => verdict === 'equal');
  const sorted = (points) => points.sort((one, other) => one[0] - other[0]);
  assertNear(sorted(series.equal), sorted(equal.map(([, one]) => [one.measured, one.measured])));
  assert.deepEqual(series.mismatch, []);

  const rows = new Map((await rowsOf(page)).map(([name, ...cells]) => [name, cells]));
  assert.equal(rows.size, metrics.length);
  for (const [name, { simulated, measured }] of metrics) {
    assertNear(rows.get(name).slice(0, 2).map(numberIn), [simulated, measured]);
  }
});

pageTest('a mismatch comes first, is named, and lies off the diagonal', async (open) => {
  // The GPU ran a stride of 2, so 8 sectors a warp. A stride of 8 takes 32.
  const words = ['compare', STRIDED, '--arg', 'stride=8', '--against', RECORDING];
  const { file } = makeReport(words, { status: 1 });
  const page = await open(file);
  const { series } = await readChart(page.locator('.chart'), LOGARITHMIC);
  assertNear(series.mismatch[0], [128 * 8, 128 * 32]);
  assert.equal(await page.locator('.chart .label').first().textContent(), 'global_load_sectors');
  assert.deepEqual((await rowsOf(page))[0], [
    'global_load_sectors',
    '4,096',
    '1,024',
    '',
    '+300.0%',
    'mismatch',
    'exact',
  ]);
  await assertFitsWidth(await open(file, PHONE));
});

pageTest('like launches fold, changed ones lead, and names stay text', async (open) => {
  const name = '</script><img src=x>';
  const recorded = JSON.parse(fs.readFileSync(RECORDING, 'utf8'));
  const profile = (file, launches) => {
    const [launch] = recorded.launches;
    const all = launches.map(([kernel, warps]) => ({
      ...launch,
      kernel,
      mangled_name: kernel,
      metrics: { warps },
    }));
    return scratchFile(file, JSON.stringify({ ...recorded, launches: all }));
  };
  const same = Array(1000).fill(['same', 7]);
  const before = profile('before.json', [...same, [name, 10], ['gone', 1]]);
  const after = profile('after.json', [...same, [name, 30]]);
  const page = await open(makeReport(['compare', before, after], { status: 1 }).file);

  assert.deepEqual(await page.locator('.picker option').allTextContents(), [
    `${name} <<<16, 256>>>, changed`,
    'same <<<16, 256>>>, 1,000 launches',
  ]);
  assertNear((await readChart(page.locator('.chart'), LOGARITHMIC)).series.changed, [[10, 30]]);
  assert.equal(await page.locator('.verdict.bad, .mismatch').count(), 0, 'A change is no fault.');
  await page.locator('.picker select').selectOption({ index: 1 });
  assert.deepEqual(await rowsOf(page), [['warps', '7', '7', '', '=', 'equal', 'exact']]);
  await page.getByRole('heading', { name: 'Only before: 1 launch' }).waitFor();
});

pageTest('a comparison in which nothing pairs still has a page', async (open) => {
  const other = projectFile('tests/hardware/h100/kernels/saxpy.json');
  const page = await open(makeReport(['compare', RECORDING, other], { status: 125 }).file);
  assert.equal(await page.locator('.verdict').textContent(), 'No launch could be paired.');
  assert.equal(await page.locator('.tabs a').count(), 0);
});
