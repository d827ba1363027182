"""A multilayer perceptron of rectified units over a piece's measurements.

It is trained by AdamW on log loss, with dropout and Gaussian noise on its inputs. Examples are
drawn in proportion to their weights, so memory does not grow with the number of steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.members import TrainingSet, without_familiarity
from genredesk.models.numeric import softmax
from genredesk.models.storage import State, nest, unnest

_BATCH = 512
_FEWEST_STEPS = 40
_WARM_UP_STEPS = 40
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 1.0
_HIDDEN_DROPOUT = 0.2
_BLOCK_DROPOUT = 0.15
_DRAWS = 4  # batches of dropout masks and noise, drawn once since drawing costs more than a step

# Each layer's weights (inputs + 1, outputs), whose last row is its bias.
Layers = list[Floats]


@dataclass
class NetworkMember:
    view: str
    needs: str  # the feature without which it casts no vote
    measure: Callable[[Features], Floats]  # centred, and of about unit variance
    units: tuple[int, ...] = (128,)  # of each hidden layer
    epochs: float = 20  # passes over as many examples as there are real ones
    input_dropout: float = 0.2
    input_noise: float = 0.3  # a standard deviation
    # Each input's block. A block is dropped whole, so that no answer rests on one alone.
    blocks: Indices | None = None
    networks: int = 1  # that are averaged; a fold by source, or a tiny one, has one

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, training: TrainingSet) -> list[Floats]:
        points = self._measurements([example.features for example in training.examples])

        def trained(rows: Indices, count: int) -> list[Layers]:
            return [self._trained(points, training, rows, seed) for seed in range(count)]

        self._networks, held_out = trained(np.arange(len(points)), self.networks), []
        for place, (train, test) in enumerate(training.folds):
            is_measured = place < training.group_folds and len(train) > _BATCH
            count = self.networks if is_measured else 1
            held_out.append(_scores(trained(train, count), points[test]))
        return held_out

    def scores(self, pieces: Sequence[Features]) -> Floats:
        return _scores(self._networks, self._measurements(pieces))

    def state(self) -> State:
        return nest(
            {
                str(number): {str(n): layer.astype(np.float16) for n, layer in enumerate(layers)}
                for number, layers in enumerate(self._networks)
            }
        )

    def restore(self, state: State) -> None:
        networks = (unnest(state, str(number)) for number in range(len(state)))
        self._networks = [
            [layer.astype(np.float32) for layer in layers.values()] for layers in networks if layers
        ]

    def _measurements(self, pieces: Sequence[Features]) -> Floats:
        return np.array([self.measure(piece) for piece in pieces], dtype=np.float32)

    def _trained(self, points: Floats, training: TrainingSet, rows: Indices, seed: int) -> Layers:
        random = np.random.default_rng(seed)
        sizes = points.shape[1], *self.units
        layers: Layers = [
            np.pad(random.standard_normal(shape, np.float32) / shape[0] ** 0.5, ((0, 1), (0, 0)))
            for shape in pairwise(sizes)
        ]
        layers.append(np.zeros((sizes[-1] + 1, training.targets.shape[1]), np.float32))
        if not len(rows):
            return layers
        real = sum(not training.examples[row].derived for row in rows)
        steps = max(int(self.epochs * real / _BATCH), _FEWEST_STEPS)
        batch_size = min(_BATCH, len(rows))
        chances = training.weights[rows] / training.weights[rows].sum(dtype=np.float64)

        def masks(size: int, rate: float) -> Floats:
            kept = random.random(((_DRAWS + 1) * batch_size, size), np.float32) > rate
            return kept / np.float32(1 - rate)

        def window(drawn: Floats) -> Floats:
            return drawn[random.integers(_DRAWS * batch_size) :][:batch_size]

        input_masks = masks(sizes[0], self.input_dropout)
        if self.blocks is not None:
            input_masks *= masks(self.blocks.max() + 1, _BLOCK_DROPOUT)[:, self.blocks]
        hidden_masks = [masks(size, _HIDDEN_DROPOUT) for size in self.units]
        noise = random.standard_normal(input_masks.shape, np.float32) * self.input_noise
        optimiser = _AdamW(layers)
        for step, batch in enumerate(random.choice(rows, (steps, batch_size), p=chances), 1):
            inputs = points[batch]
            inputs *= window(input_masks)
            inputs += window(noise)
            dropout = [window(drawn) for drawn in hidden_masks]
            gradients = _gradients(layers, inputs, training.targets[batch], dropout)
            schedule = min(step / _WARM_UP_STEPS, 1.02 - step / steps)
            optimiser.step(gradients, _LEARNING_RATE * schedule * (1 - 0.99**step) ** 0.5)
        return [layer.astype(np.float16).astype(np.float32) for layer in layers]  # as saved


def _affine(layer: Floats, inputs: Floats) -> Floats:
    outputs: Floats = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs


def _predict(layers: Layers, points: Floats) -> Floats:
    for layer in layers[:-1]:
        points = np.maximum(_affine(layer, points), 0)
    return softmax(_affine(layers[-1], points))


def _scores(networks: list[Layers], points: Floats) -> Floats:
    total = sum(_predict(layers, points) for layers in networks)
    return without_familiarity(np.divide(total, len(networks)))


def _gradients(layers: Layers, inputs: Floats, targets: Floats, dropout: list[Floats]) -> Layers:
    """Of the mean log loss, by backpropagation. `dropout` has a mask for each hidden layer."""
    activations, slopes = [inputs], []
    for layer, mask in zip(layers[:-1], dropout, strict=True):
        hidden = _affine(layer, activations[-1])
        slopes.append((hidden > 0) * mask)
        activations.append(np.multiply(hidden, slopes[-1], out=hidden))
    errors = (softmax(_affine(layers[-1], activations[-1])) - targets) / len(targets)
    gradients = [np.empty_like(layer) for layer in layers]
    for layer, gradient in zip(layers[::-1], gradients[::-1], strict=True):
        np.matmul(activations.pop().T, errors, out=gradient[:-1])
        errors.sum(axis=0, out=gradient[-1])
        if slopes:
            errors = (errors @ layer[:-1].T) * slopes.pop()
    return gradients


class _AdamW:
    """Loshchilov and Hutter (2019), with decays of 0.9 and 0.99. It works in place."""

    def __init__(self, layers: Layers) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in layers]

    def step(self, gradients: Layers, rate: float) -> None:
        """Overwrites `gradients`. The moments are kept as sums, which saves scaling each one."""
        for (array, first, second), gradient in zip(self._state, gradients, strict=True):
            first *= 0.9
            first += gradient
            second *= 0.99
            second += np.square(gradient, out=gradient)
            update = np.sqrt(second, out=gradient)
            update += 1e-7
            np.divide(first, update, out=update)  # 1 - 0.9 and the root of 1 - 0.99 cancel
            update *= rate
            array *= 1 - rate * _WEIGHT_DECAY
            array -= update
