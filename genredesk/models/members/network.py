"""A small neural network over a piece's measurements: one hidden layer of rectified units.

It is trained by AdamW on log loss, with dropout and mixup (Zhang et al., 2018). Examples are
drawn in proportion to their weights, so memory does not grow with the number of steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.members import Contributions, TrainingSet, without_familiarity
from genredesk.models.numeric import softmax
from genredesk.models.storage import State, nest, unnest

_BATCH = 256
_FEWEST_STEPS = 40
_WARM_UP_STEPS = 40
_LEARNING_RATE = 2e-3
_MASKS = 2048  # dropout masks are drawn once, since drawing costs more than a step


class Layers(NamedTuple):
    hidden: Floats  # (inputs, units)
    hidden_bias: Floats
    output: Floats  # (units, classes)
    output_bias: Floats

    def activations(self, points: Floats) -> Floats:
        return np.maximum(points @ self.hidden + self.hidden_bias, 0)

    def probabilities(self, points: Floats) -> Floats:
        return softmax(self.activations(points) @ self.output + self.output_bias)


@dataclass
class NetworkMember:
    view: str
    needs: str  # the feature without which it casts no vote
    measure: Callable[[Features], Floats]  # centred, and of about unit variance
    units: int = 512
    epochs: float = 20  # passes over as many examples as there are real ones
    input_dropout: float = 0.2
    hidden_dropout: float = 0.3
    mixup: float = 0.4  # both parameters of the beta distribution that blends two examples
    weight_decay: float = 0.2
    networks: int = 1  # averaged in the final model; a fold has one

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, training: TrainingSet) -> list[Floats]:
        points = self._measurements([example.features for example in training.examples])
        every = np.arange(len(points))
        self._networks = [self._trained(points, training, every, n) for n in range(self.networks)]
        return [
            without_familiarity(self._trained(points, training, train).probabilities(points[test]))
            for train, test in training.folds
        ]

    def scores(self, pieces: Sequence[Features]) -> Floats:
        points = self._measurements(pieces)
        total = sum(layers.probabilities(points) for layers in self._networks)
        return without_familiarity(np.divide(total, len(self._networks)))

    def contributions(self, piece: Features, direction: Floats) -> Contributions:
        """The measurements, each times the gradient of the logits along `direction`."""
        [point], direction = self._measurements([piece]), direction.astype(np.float32)
        gradient = sum(
            layers.hidden @ ((layers.activations(point) > 0) * (layers.output @ direction))
            for layers in self._networks
        )
        return Contributions(np.arange(len(point)), point, point * gradient / len(self._networks))

    def state(self) -> State:
        arrays = nest({str(n): layers._asdict() for n, layers in enumerate(self._networks)})
        return {name: array.astype(np.float16) for name, array in arrays.items()}

    def restore(self, state: State) -> None:
        state = {name: array.astype(np.float32) for name, array in state.items()}
        count = len(state) // len(Layers._fields)
        self._networks = [Layers(**unnest(state, str(n))) for n in range(count)]

    def _measurements(self, pieces: Sequence[Features]) -> Floats:
        return np.array([self.measure(piece) for piece in pieces], dtype=np.float32)

    def _trained(
        self, points: Floats, training: TrainingSet, rows: Indices, seed: int = 0
    ) -> Layers:
        random = np.random.default_rng(seed)
        inputs, classes = points.shape[1], training.targets.shape[1]
        layers = Layers(
            random.standard_normal((inputs, self.units), np.float32) / inputs**0.5,
            np.zeros(self.units, np.float32),
            np.zeros((self.units, classes), np.float32),
            np.zeros(classes, np.float32),
        )
        if not len(rows):
            return layers
        real = sum(not training.examples[row].derived for row in rows)
        steps = max(int(self.epochs * real / _BATCH), _FEWEST_STEPS)
        chances = training.weights[rows] / training.weights[rows].sum(dtype=np.float64)
        input_masks, hidden_masks = (
            (random.random((_MASKS + _BATCH, size), np.float32) > rate) / np.float32(1 - rate)
            for size, rate in ((inputs, self.input_dropout), (self.units, self.hidden_dropout))
        )
        optimiser = _AdamW(layers, self.weight_decay)
        for step, batch in enumerate(random.choice(rows, (steps, _BATCH), p=chances), 1):
            blend = random.beta(self.mixup, self.mixup, (_BATCH, 1)).astype(np.float32)
            x, y = (a + blend * (a[::-1] - a) for a in (points[batch], training.targets[batch]))
            first, second = random.integers(_MASKS, size=2)
            x *= input_masks[first : first + _BATCH]
            hidden = layers.activations(x)
            kept = (hidden > 0) * hidden_masks[second : second + _BATCH]
            hidden *= kept
            errors = (softmax(hidden @ layers.output + layers.output_bias) - y) / _BATCH
            back = (errors @ layers.output.T) * kept
            gradients = Layers(x.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))
            schedule = min(step / _WARM_UP_STEPS, 1.02 - step / steps)
            optimiser.step(gradients, _LEARNING_RATE * schedule * (1 - 0.99**step) ** 0.5)
        return Layers(
            *(array.astype(np.float16).astype(np.float32) for array in layers)
        )  # as saved


class _AdamW:
    """Loshchilov and Hutter (2019), with decays of 0.9 and 0.99. It works in place."""

    def __init__(self, layers: Layers, weight_decay: float) -> None:
        self._weight_decay = weight_decay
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
            array *= 1 - rate * self._weight_decay
            array -= update
