"""Writes the reference values for TestWilcoxonEqualsSciPy: python wilcoxon.py > wilcoxon.json"""

import json

import numpy as np
import scipy
from scipy.stats import wilcoxon

random = np.random.default_rng(1)
cases = []
for n in (1, 2, 5, 13, 14, 30, 50, 51, 120):  # both sides of each change of method
    for kind in ("distinct", "ties", "zeros", "both"):
        size = random.integers(1, 5, n) if kind in ("ties", "both") else random.permutation(n) + 1
        difference = size * random.choice([-1, 1], n, p=[0.3, 0.7])
        if kind in ("zeros", "both"):
            difference[1::4] = 0
        b = random.integers(0, 9, n)
        result = wilcoxon((b + difference) / 128, b / 128)
        cases.append(
            dict(name=f"{n} {kind}", a=(b + difference).tolist(), b=b.tolist(), statistic=float(result.statistic), p=float(result.pvalue))
        )
lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
print(f'{{"scipy":"{scipy.__version__}","cases":[\n{lines}\n]}}')
