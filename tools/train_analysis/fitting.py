"""Fitting a network that picks one answer out of many, with Adam."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.networks import Network
from genredesk.array_types import Floats, Integers


class Examples(NamedTuple):
    inputs: Floats  # examples by options by inputs; with rotations, examples by inputs
    right: NDArray[np.bool_]  # examples by answers: any of them will do
    weights: Floats
    offered: NDArray[np.bool_] | None = None  # examples by answers, where some are only padding


def fit(
    examples: Examples,
    *,
    units: int,
    steps: int,
    rotations: Integers | None = None,
    batch: int = 128,
    decay: float = 0.05,
    noise: float = 0.0,
) -> Network:
    """Every option is scored by the same weights. Rotations make twelve options of each example."""
    random = np.random.default_rng(0)
    flat = examples.inputs.reshape(-1, examples.inputs.shape[-1])
    mean, spread = flat.mean(axis=0), flat.std(axis=0) + 0.05
    if rotations is not None:
        mean, spread = mean[rotations].mean(axis=0), spread[rotations].mean(axis=0)
    inputs = ((examples.inputs - mean) / spread).astype(np.float32)
    options = inputs.shape[1] if rotations is None else len(rotations)
    scores = examples.right.shape[1] // options
    start = [
        random.normal(0, 0.5 / len(mean) ** 0.5, (len(mean), units)),
        np.zeros(units),
        random.normal(0, 0.5 / units**0.5, (units, scores)),
        np.zeros(scores),
    ]
    net = Network(*(array.astype(np.float32) for array in start))
    momenta, squares = ([np.zeros_like(array) for array in net] for _ in range(2))
    draws = random.choice(len(inputs), (steps, batch), p=examples.weights / examples.weights.sum())
    for step, chosen in enumerate(draws):
        shown = inputs[chosen]
        if noise:
            shown += noise * random.standard_normal(shown.shape, dtype=np.float32)
        if rotations is not None:
            shown = shown.take(rotations, axis=1)
        offered = True if examples.offered is None else examples.offered[chosen]
        slopes = _gradients(net, shown.reshape(-1, len(mean)), examples.right[chosen], offered)
        rate = 0.01 * min(step / 50, 1 - step / steps)
        for array, slope, momentum, square in zip(net, slopes, momenta, squares, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope * slope - square)
            array -= rate * (momentum / (np.sqrt(square) + 1e-6) + decay * array)
    hidden = (net.hidden / spread[:, None]).astype(np.float32)
    return net._replace(hidden=hidden, bias=(net.bias - mean @ hidden).astype(np.float32))


def _gradients(
    net: Network, shown: Floats, right: NDArray[np.bool_], offered: NDArray[np.bool_] | bool
) -> list[Floats]:
    units = np.maximum(shown @ net.hidden + net.bias, 0)
    scores = (units @ net.output + net.output_bias).reshape(right.shape)
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30)) * offered
    wanted = odds * right
    errors = odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True)
    errors = errors.reshape(len(units), -1) / len(right)
    back = errors @ net.output.T * (units > 0)
    return [shown.T @ back, back.sum(axis=0), units.T @ errors, errors.sum(axis=0)]
