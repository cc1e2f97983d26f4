"""A log of benches/logs.py, answered by hmmlearn: `hmm.py LOG STATES QUESTION`.

It prints the CPU time from the file to the answer, the logarithm that the engine also gives, and a sample of
the answer. Starting Python and stating the model are left out.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

from logs import CHECKED_EVERY, DEVIATION, SPACING, weights


def main() -> None:
    log, states, question = sys.argv[1], int(sys.argv[2]), sys.argv[3]
    # Scaling is the faster of its two implementations.
    model = GaussianHMM(states, covariance_type="diag", implementation="scaling")
    moves = np.zeros((states, states))
    for state in range(states):
        for step, weight in weights(states).items():
            moves[state, (state + step) % states] = weight
    model.startprob_ = np.full(states, 1 / states)
    model.transmat_ = moves / moves.sum(axis=1, keepdims=True)
    model.means_ = SPACING * np.arange(states, dtype=float).reshape(-1, 1)
    model.covars_ = np.full((states, 1), float(DEVIATION**2))

    began = time.process_time()
    readings = pd.read_csv(log)[["level"]].to_numpy()
    logarithm, answer = (model.score_samples if question == "probabilities" else model.decode)(readings)
    seconds = time.process_time() - began
    print(json.dumps({"seconds": seconds, "ln": logarithm, "sample": answer[::CHECKED_EVERY].tolist()}))


if __name__ == "__main__":
    main()
