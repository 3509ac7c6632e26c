// Small kernels whose costs follow from arithmetic, for the tests of the overview and the source.
import { makeReport, scratchFile, warpsim } from './harness.js';

export const MARKUP = '</script><script>throw 1</script><!--<img src=x.png>{{report}}';

export const SOURCE = `// ${MARKUP}
__global__ void spread(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = in[8 * i];
  out[i] = value;
}
__global__ void choose(const int* in, int* out) {
  int value = in[threadIdx.x];
  value = value % 2 == 0 ? value + 7 : value * 3;
  out[threadIdx.x] = value;
}
__global__ void stray(const int* in, int* out) {
  out[threadIdx.x + 100] = 1;
}
${'// Filler.\n'.repeat(600)}__global__ void idle(const int* in, int* out) {}
`;

/** The report of a kernel of SOURCE, by default in 4 blocks of one warp. */
export function reportOf(kernel, { grid = 4, more = [], status = 0 } = {}) {
  const launch = ['--kernel', kernel, '--grid', String(grid), '--block', '32'];
  const buffers = ['--arg', 'in=int[1024]:iota', '--arg', 'out=int[128]'];
  return makeReport(['run', scratchFile('small.cu', SOURCE), ...launch, ...buffers, ...more], {
    status,
  });
}

/** The page that `warpsim report` makes of a profile. */
export function pageOf(name, profile) {
  const file = scratchFile(`${name}.html`);
  warpsim(['report', scratchFile(`${name}.json`, JSON.stringify(profile)), '-o', file]);
  return file;
}
