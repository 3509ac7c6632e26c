import assert from 'node:assert/strict';
import { test } from 'node:test';

import { scratchFile, withPages } from './harness.js';

const opening = (html) => withPages((open) => open(scratchFile('harness.html', html)));

test('a page that logs an error, throws or loads another file fails its test', async () => {
  await opening('<p>quiet</p>');
  await assert.rejects(opening('<script>console.error("loud")</script>'), /console error: loud/);
  await assert.rejects(opening('<script>throw new Error("lost")</script>'), /exception.*lost/);
  scratchFile('beside.css', '');
  await assert.rejects(opening('<link rel=stylesheet href=beside.css>'), /request: .*beside\.css/);
});
