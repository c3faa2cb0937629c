/** @type {(x: number) => number} JSON has no infinity, so Go writes a very low score for one. */
export const score = (x) => (x < -1e29 ? -Infinity : x);
/** @type {(xs: number[]) => number} */
export const largest = (xs) => xs.reduce((a, b) => Math.max(a, b), -Infinity);
/** @type {(xs: number[]) => number} */
const logSumExp = (xs) => {
  const top = largest(xs);
  return top === -Infinity ? top : top + Math.log(xs.reduce((sum, x) => sum + Math.exp(x - top), 0));
};

/** @typedef {{ logZ: number, path: number[], marginals: number[][] }} Solution */

/** @type {(chain: Chain, emissions: number[][]) => Solution} Runs the forward, backward and Viterbi algorithms, as package crf does. */
export const solve = ({ start, end, steps }, emissions) => {
  /** @type {(combine: (scores: number[]) => number) => number[][]} */
  const forward = (combine) => {
    const rows = [start.map((x, s) => x + emissions[0][s])];
    for (const row of emissions.slice(1)) {
      const before = rows[rows.length - 1];
      rows.push(row.map((x, to) => x + combine(before.map((y, from) => y + steps[from][to]))));
    }
    return rows;
  };
  const [logAlpha, best, logBeta] = [forward(logSumExp), forward(largest), [end]];
  /** @type {number[]} */
  const path = [];
  for (let t = emissions.length - 1; t > 0; t--) {
    const after = logBeta[0];
    logBeta.unshift(steps.map((row) => logSumExp(row.map((x, to) => x + emissions[t][to] + after[to]))));
  }
  const logZ = logSumExp(logAlpha[logAlpha.length - 1].map((x, s) => x + end[s]));
  for (let t = emissions.length - 1; t >= 0 && logZ > -Infinity; t--) {
    const sums = best[t].map((x, s) => x + (path.length ? steps[s][path[0]] : end[s]));
    path.unshift(sums.indexOf(largest(sums)));
  }
  return { logZ, path, marginals: logAlpha.map((row, t) => row.map((x, s) => Math.exp(x + logBeta[t][s] - logZ))) };
};
