"""Knowledge distillation: a small network learns to give the encoder's output, without labels.

`genredesk.features.sound.network` is the same forward pass in numpy.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from genredesk.array_types import Floats
from genredesk.features.sound.encoder import ENCODER_SIZES
from genredesk.features.sound.network import (
    DILATIONS,
    EMBEDDING_SIZE,
    FILTER_BANDS,
    FILTER_STRIDE,
    PATCH_STEPS,
    POSITIONS,
    REGIONS,
    STEP_FRAMES,
)
from genredesk.features.sound.spectra import USED_BANDS

_FILTERS, _WIDE_FILTERS, _CHANNELS, _HIDDEN = 48, 64, 128, 384
_BATCH = 128
_TYPICAL_LEVEL = 2.0  # bels
_POOLED_WEIGHT = 0.5  # of the encoder's pooled channels in the loss, where its last layer is 1


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        front = _WIDE_FILTERS + REGIONS * _FILTERS
        pooled = 2 * (front + 2 * _CHANNELS)
        self.filters = nn.Linear(FILTER_BANDS * STEP_FRAMES, _FILTERS, bias=False)
        self.wide = nn.Linear(USED_BANDS * STEP_FRAMES, _WIDE_FILTERS, bias=False)
        self.front_norm = nn.BatchNorm1d(front)
        self.mix = nn.Linear(front, _CHANNELS, bias=False)
        self.mix_norm = nn.BatchNorm1d(_CHANNELS)
        self.blocks = nn.ModuleList(nn.Linear(3 * _CHANNELS, _CHANNELS, False) for _ in DILATIONS)
        self.block_norms = nn.ModuleList(nn.BatchNorm1d(_CHANNELS) for _ in DILATIONS)
        self.pool_norm = nn.BatchNorm1d(pooled)
        self.hidden = nn.Linear(pooled, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, EMBEDDING_SIZE)

    def centred_filters(self) -> Tensor:
        """Each sums to zero, so that it answers to shape and not to level."""
        return self.filters.weight - self.filters.weight.mean(dim=1, keepdim=True)

    def forward(self, patches: Tensor) -> Tensor:
        """From levels (patches, PATCH_STEPS * STEP_FRAMES, USED_BANDS) to embeddings."""
        count = len(patches)
        steps = (patches - _TYPICAL_LEVEL).reshape(-1, STEP_FRAMES, USED_BANDS).mT.flatten(1)
        # One banded matrix is far quicker to train on a processor than a convolution.
        spare, stride = (USED_BANDS - FILTER_BANDS) * STEP_FRAMES, FILTER_STRIDE * STEP_FRAMES
        filters = self.centred_filters()
        banded = [
            functional.pad(filters, (low, spare - low)) for low in range(0, spare + 1, stride)
        ]
        responses = functional.linear(steps, torch.cat(banded)).view(len(steps), POSITIONS, -1)
        front = torch.cat([self.wide(steps), _maxima(responses, POSITIONS // REGIONS)], 1)
        maps = [self.front_norm(front).relu()]
        state = self.mix_norm(self.mix(maps[0])).relu()
        for gap, block, norm in zip(DILATIONS, self.blocks, self.block_norms, strict=True):
            padded = functional.pad(state.view(count, PATCH_STEPS, -1), (0, 0, gap, gap))
            taps = [padded[:, tap * gap : tap * gap + PATCH_STEPS] for tap in range(3)]
            state = state + norm(block(torch.cat(taps, 2).flatten(0, 1))).relu()
            maps.append(state)
        kept = torch.cat([maps[0], maps[1], maps[-1]], 1).view(count, PATCH_STEPS, -1)
        pooled = torch.cat([kept.mean(1), _maxima(kept, PATCH_STEPS)], 1)
        return self.output(self.hidden(self.pool_norm(pooled.float())).relu())

    @torch.no_grad()
    def weights(self) -> dict[str, Floats]:
        """Matrices of inputs by outputs, with the batch norms folded in."""
        scale, shift = _affine(self.front_norm)
        shift[:_WIDE_FILTERS] -= _TYPICAL_LEVEL * self.wide.weight.sum(1) * scale[:_WIDE_FILTERS]
        arrays = {"filters": self.centred_filters().T, "wide": self.wide.weight.T}
        arrays |= {"front_scale": scale, "front_bias": shift}
        layers = zip([self.mix, *self.blocks], [self.mix_norm, *self.block_norms], strict=True)
        for number, (layer, norm) in enumerate(layers):
            scale, shift = _affine(norm)
            arrays |= {f"layer{number}": layer.weight.T * scale, f"layer{number}_bias": shift}
        scale, shift = _affine(self.pool_norm)
        arrays |= {"pool_scale": scale, "pool_bias": shift}
        for name, layer in (("hidden", self.hidden), ("output", self.output)):
            arrays |= {name: layer.weight.T, f"{name}_bias": layer.bias}
        return {name: values.detach().numpy().astype(np.float16) for name, values in arrays.items()}


def teaching_targets(encoded: Floats) -> Floats:
    """The principal components (patches, EMBEDDING_SIZE) of the encoder's standardised output."""
    standard = (encoded - encoded.mean(axis=0)) / (encoded.std(axis=0) + 1e-3)
    pooled, hidden = ENCODER_SIZES.values()
    standard[:, :pooled] *= np.sqrt(_POOLED_WEIGHT * hidden / pooled)
    targets = standard @ np.linalg.eigh(standard.T @ standard)[1][:, : -EMBEDDING_SIZE - 1 : -1]
    return targets / targets.std()


def distil(patches: Floats, targets: Floats, steps: int) -> Student:
    """`patches` is levels (patches, frames, USED_BANDS), with a few frames to spare."""
    torch.manual_seed(0)
    student = Student()
    optimiser = torch.optim.AdamW(student.parameters(), 5e-3, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1 - step / steps)
    )
    inputs, wanted = torch.from_numpy(patches), torch.from_numpy(targets)
    frames = PATCH_STEPS * STEP_FRAMES
    for step in range(steps):
        rows, start = torch.randint(len(inputs), (_BATCH,)), step % (inputs.shape[1] - frames + 1)
        batch = _equalised(inputs[rows, start : start + frames].bfloat16())
        with torch.autocast("cpu", torch.bfloat16):
            loss = functional.mse_loss(student(batch).float(), wanted[rows])
        student.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return student.eval()


def _equalised(patches: Tensor) -> Tensor:
    """Through a random equaliser, and at times a low-pass filter. Neither tells a genre."""
    count, bands = len(patches), torch.arange(USED_BANDS)
    waves = torch.cos(torch.pi * torch.arange(4)[:, None] * (bands + 0.5) / USED_BANDS)
    gains = 0.1 * torch.randn(count, 4) @ waves
    edges = torch.where(torch.rand(count) < 0.06, torch.randint(70, 86, (count,)), USED_BANDS)
    gains -= (bands - edges[:, None]).clamp(0, 6)
    return (patches + gains[:, None].bfloat16()).relu()


def _maxima(values: Tensor, span: int) -> Tensor:
    """Over each `span` places along the middle of three axes, flattened to two."""
    pooled = functional.max_pool2d(values[:, :, None].permute(0, 3, 1, 2), (span, 1))
    return pooled.permute(0, 2, 3, 1).flatten(1)


def _affine(norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale
