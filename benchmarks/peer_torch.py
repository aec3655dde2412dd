"""diffsort, and our three models in PyTorch with our initial weights."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from diffsort import DiffSortNet
from torch import nn
from torch.nn import functional

from benchmarks import measure
from benchmarks.measure import Arrays

_END = 20


def _faster(loss: Callable[[], torch.Tensor], step: Callable[[Callable], object]) -> dict[str, Any]:
    """Times `step(loss)` with `loss` eager and under `torch.compile`, and returns the faster."""
    compiled_loss = torch.compile(loss)
    eager = measure.median_seconds(lambda: step(loss))
    compiled = measure.median_seconds(lambda: step(compiled_loss))
    note = f"eager {eager['seconds'] * 1e3:.3g} ms, compiled {compiled['seconds'] * 1e3:.3g} ms"
    return min(eager, compiled, key=lambda result: result["seconds"]) | {"note": note}


def sort(shared: Arrays, network: str, n: int, relaxation: str) -> dict[str, Any]:
    """See `ours.sort`."""
    keys, weights = map(torch.from_numpy, measure.sort_problem(n))
    weights = weights.transpose(1, 2).contiguous()  # diffsort's matrix is our transpose.
    sorter = DiffSortNet(network, n, steepness=measure.STEEPNESS, distribution=relaxation)

    def gradient() -> torch.Tensor:
        return torch.autograd.grad((sorter(keys.requires_grad_())[1] * weights).sum(), keys)[0]

    return measure.median_seconds(gradient) | {"output": gradient()}


class Seq2Seq(nn.Module):
    """Our `lstm` learner. A batch has one length, so `nn.LSTM` needs no padding or packing."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(nn.Embedding(_END + 1, 128) for _ in range(2))
        self.stacks = nn.ModuleList(nn.LSTM(128, 128, 2) for _ in range(2))
        self.readout = nn.Linear(128, _END + 1)
        for name, parameter in self.named_parameters():  # Our initialisation, which trains faster.
            scale = (
                0.3 if "embeddings" in name else ("bias" not in name) / parameter.shape[-1] ** 0.5
            )
            nn.init.normal_(parameter).data.mul_(scale)
            if "bias_ih" in name:
                parameter.data[128:256] = 2

    def load(self, shared: Arrays) -> None:
        """Takes over our weights."""
        state = {
            "readout.weight": shared["readout/kernel"].T,
            "readout.bias": shared["readout/bias"],
        }
        for i, side in enumerate(("encoder", "decoder")):
            state[f"embeddings.{i}.weight"] = shared[f"{side}/embedding"]
            for layer in range(2):
                state[f"stacks.{i}.weight_ih_l{layer}"] = shared[f"{side}/input_{layer}"].T
                state[f"stacks.{i}.weight_hh_l{layer}"] = shared[f"{side}/recurrent_{layer}"].T
                state[f"stacks.{i}.bias_ih_l{layer}"] = shared[f"{side}/bias_{layer}"][0]
        self.load_state_dict({k: torch.tensor(v) for k, v in state.items()}, strict=False)

    def forward(self, inputs: torch.Tensor, outputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Returns teacher-forced logits and their targets."""
        _, state = self.stacks[0](self.embeddings[0](inputs.T))
        previous = functional.pad(outputs, (1, 0), value=_END).T
        logits = self.readout(self.stacks[1](self.embeddings[1](previous), state)[0])
        return logits, functional.pad(outputs, (0, 1), value=_END).T

    def loss(self, inputs: torch.Tensor, outputs: torch.Tensor) -> torch.Tensor:
        """The smoothed cross-entropy."""
        logits, targets = self(inputs, outputs)
        return functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), label_smoothing=0.1
        )

    def step(self, optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
        """Takes one step down the gradient of `loss`."""
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)
        optimizer.step()


def lstm_step(shared: Arrays, batch: int) -> dict[str, Any]:
    """See `ours.lstm_step`."""
    model, data = Seq2Seq(), [torch.tensor(shared[name]).long() for name in ("inputs", "outputs")]
    model.load(shared)
    output, optimizer = model.loss(*data).item(), torch.optim.AdamW(model.parameters(), fused=True)
    result = _faster(lambda: model.loss(*data), lambda loss: model.step(optimizer, loss()))
    return result | {"output": output}


def transformer_step(shared: Arrays, batch: int, length: int) -> dict[str, Any]:
    """See `ours.transformer_step`. A batch has one length, so attention needs no padding mask."""
    inputs, outputs = (torch.tensor(shared.pop(name)).long() for name in ("inputs", "outputs"))
    p = {name: torch.tensor(value, requires_grad=True) for name, value in shared.items()}
    tokens = torch.cat([functional.pad(inputs, (0, 1), value=_END), outputs], 1)
    targets, heads, size = functional.pad(outputs, (0, 1), value=_END), 4, p["tokens"].shape[1]
    half = size // heads // 2
    angles = torch.arange(tokens.shape[1])[:, None] * 10_000 ** -(torch.arange(half) / half)
    cos, sin = angles.cos(), angles.sin()

    def dense(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, p[f"{name}/kernel"].T, p.get(f"{name}/bias"))

    def norm(x: torch.Tensor) -> torch.Tensor:
        return functional.rms_norm(x, x.shape[-1:], eps=1e-6)

    def rotate(x: torch.Tensor) -> torch.Tensor:
        first, second = x.chunk(2, -1)
        return torch.cat([first * cos - second * sin, first * sin + second * cos], -1)

    def loss() -> torch.Tensor:
        hidden = functional.embedding(tokens, p["tokens"])
        for i in range(0, 12, 4):
            joined = dense(norm(hidden), f"Dense_{i}").unflatten(-1, (3 * heads, -1))
            queries, keys, values = joined.transpose(1, 2).chunk(3, 1)
            read = functional.scaled_dot_product_attention(
                rotate(queries), rotate(keys), values, is_causal=True
            )
            hidden = hidden + dense(read.transpose(1, 2).flatten(2), f"Dense_{i + 1}")
            hidden = hidden + dense(dense(norm(hidden), f"Dense_{i + 2}").relu(), f"Dense_{i + 3}")
        logits = dense(norm(hidden[:, length:]), "readout")
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten())

    def step(loss: Callable[[], torch.Tensor]) -> None:
        optimizer.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(p.values(), 1.0, foreach=True)
        optimizer.step()

    output, optimizer = loss().item(), torch.optim.AdamW(p.values(), fused=True)
    return _faster(loss, step) | {"output": output}


def _by_length(inputs: np.ndarray, outputs: np.ndarray) -> list[list[torch.Tensor]]:
    lengths = (inputs >= 0).sum(axis=1)
    return [
        [torch.tensor(part[lengths == n, :n]).long() for part in (inputs, outputs)]
        for n in np.unique(lengths)
    ]


def time_to_accuracy(shared: Arrays, rate: float, decay: float, batch: int) -> dict[str, Any]:
    """See `ours.time_to_accuracy`. It runs eagerly: compiling would take longer than the run."""
    groups = _by_length(shared["inputs"], shared["outputs"])
    tests = _by_length(shared["test_inputs"], shared["test_outputs"])
    shares = torch.tensor([float(len(x)) for x, _ in groups])

    def run(steps: int, seed: int) -> tuple[float, float]:
        torch.manual_seed(seed)
        model = Seq2Seq()
        optimizer = torch.optim.AdamW(
            model.parameters(), rate, (0.9, 0.95), weight_decay=decay, fused=True
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda i: min(20 * i / steps, 1, 2 - 2 * i / steps)
        )
        start = time.perf_counter()
        for group in torch.multinomial(shares, steps, replacement=True):
            rows = torch.randint(len(groups[group][0]), (batch,))
            model.step(optimizer, model.loss(*(part[rows] for part in groups[group])))
            schedule.step()
        seconds = time.perf_counter() - start
        with torch.no_grad():  # Greedy decoding is right exactly when every forced step is.
            scored = [model(*test) for test in tests]
        right = torch.cat([(logits.argmax(-1) == targets).all(0) for logits, targets in scored])
        return right.float().mean().item(), seconds

    return measure.fewest_steps(run)


def noets_step(shared: Arrays) -> dict[str, Any]:
    """See `ours.noets_step`."""
    images, labels = torch.tensor(shared.pop("images")), torch.tensor(shared.pop("labels"))
    p = {name: torch.tensor(value, requires_grad=True) for name, value in shared.items()}

    def dense(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, p[f"{name}/kernel"].T, p[f"{name}/bias"])

    def loss() -> torch.Tensor:
        maps = (images.flatten(0, 1) / 255).permute(0, 3, 1, 2)
        for i in range(2):
            kernel = p[f"extractor/kernel_{i}"].to(memory_format=torch.channels_last)
            maps = functional.conv2d(maps, kernel, p[f"extractor/bias_{i}"].flatten())
            maps = functional.max_pool2d(maps, 2).relu()
        z = dense(dense(maps.flatten(1), "extractor/Dense_0").relu(), "extractor/Dense_1")
        z = functional.rms_norm(z.unflatten(0, labels.shape), z.shape[-1:])
        length = z.shape[1]
        for layer in range(length):
            first, end = layer % 2, length - layer % 2
            a, b = z[:, first:end:2], z[:, first + 1 : end : 2]
            hidden = dense(torch.cat([a, b], -1), "comparison/Dense_0").relu()
            moved = dense(hidden, "comparison/Dense_1").sigmoid() * (b - a)
            middle = torch.stack([a + moved, b - moved], 2).flatten(1, 2)
            z = functional.rms_norm(torch.cat([z[:, :first], middle, z[:, end:]], 1), z.shape[-1:])
        return functional.cross_entropy(
            (z @ p["head/kernel"]).flatten(0, 1), labels.sort()[0].flatten()
        )

    def step(loss: Callable[[], torch.Tensor]) -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    output, optimizer = loss().item(), torch.optim.Adam(p.values(), fused=True)
    return _faster(loss, step) | {"output": output}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # XLA does too, and soft permutations are full of denormals.
    cases = sort, lstm_step, transformer_step, time_to_accuracy, noets_step
    measure.serve({case.__name__: case for case in cases})
