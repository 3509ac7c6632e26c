// Runs every *.test.js of this folder in one process, so that they share a browser and reports.
import fs from 'node:fs';

const names = fs.readdirSync(new URL('.', import.meta.url)).filter((n) => n.endsWith('.test.js'));
await Promise.all(names.sort().map((name) => import(`./${name}`)));
