"""A pointer-generator: at each step it copies an input token, or writes one from its vocabulary.

The mixture is that of See, Liu and Manning (2017). The decoder also keeps a cursor: a distribution
over the place that it last copied from. Attention sees where each place lies from the cursor, so
"the next item" and "the same item again" are as easy at any length.

With `any_length`, the decoder's other inputs and its state stay bounded while it rearranges a list,
so it goes on working on lists far longer than it was trained on. With `local`, nothing in the
network can count or measure a distance, whatever it writes. That suits the steps of a trace.
"""

import itertools
import math
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Float, Int

from parametric_aug.examples import PAD, Examples
from parametric_aug.learners import common
from parametric_aug.learners.recurrence import activate, lstm_layer, project
from parametric_aug.meshes import Array, on_any_mesh

Params: TypeAlias = dict[str, jax.Array]

_CUES = 12
"""How many features `_cues` gives for each place. `any_length` adds two."""

_CELL_DECAY = 0.8
"""Bounds the decoder's cell, which could otherwise count steps and stop at a familiar length."""

_SHARPENING = 0.75
"""Attention's scores grow with this power of the length, as more places compete for it."""

_USUAL_WIDTH = 10
"""Up to here attention is not sharpened, so that it does not give away the exact length."""

_CUE_GAIN = 4.0
"""Cues lie near 0 and 1, so this gain lets small weights on them single out a place."""

_SHUT = -30.0
"""Added to a gate's input, this closes it."""

_TINY = 1e-12


class _Source(NamedTuple):
    """The encoded inputs, each between two end symbols. Arrays start with `[batch, place]`."""

    tokens: jax.Array
    present: jax.Array
    memory: jax.Array
    repeats: jax.Array  # The logarithm of how often the place's token has occurred up to there.
    bag: jax.Array  # [batch, embedding]: the sum or mean of the tokens' vectors, in any order.
    copies: jax.Array  # How often the place's token occurs in all.
    marks: jax.Array | None  # With `any_length`, how much each place is one not to skip.


class _Decoder(NamedTuple):
    """The decoder between two steps. The last four are `[batch, place]`."""

    hidden: jax.Array
    cell: jax.Array
    since_copy: jax.Array  # [batch, 1]: the chance that the last token was not a copy.
    only_inputs: jax.Array  # [batch, 1]: whether every token so far occurs in the input.
    cursor: jax.Array  # The chance that each place is the last that was copied.
    attention: jax.Array
    copied: jax.Array  # The chance that each place has been copied.
    written: jax.Array  # How often each place's token is in the output so far.


def _is_rearranging(source: _Source, state: _Decoder) -> jax.Array:
    """Whether no token has been written more often than the input has it. Returns `[batch, 1]`.

    So far the output only picks and orders items, which takes no counting. Once it repeats them, as
    `triangle` does, or writes other tokens, as a translation does, the decoder may count again.
    """
    return state.only_inputs & (state.written <= source.copies).all(axis=1, keepdims=True)


def _is_used_up(source: _Source, state: _Decoder) -> jax.Array:
    """Whether a rearrangement has written all copies of each place's token."""
    return (state.written >= source.copies) & _is_rearranging(source, state)


def _cues(source: _Source, state: _Decoder, local: bool) -> jax.Array:
    """Describes each place relative to what was copied and read. Returns `[batch, cue, place]`."""
    width = state.cursor.shape[1]
    gap = jnp.arange(width)[None] - jnp.arange(width)[:, None]
    near = [gap == -1, gap == 0, gap == 1]
    ramps = [gap > 0 if local else jnp.log1p(jnp.maximum(gap, 0)), gap < 0]

    def seen_from(places: jax.Array, relations: list[jax.Array]) -> jax.Array:
        table = jnp.concatenate(relations, axis=1).astype(places.dtype)
        return (places @ table).reshape(places.shape[0], len(relations), width)

    own = [state.copied, state.written > 0, source.repeats]
    if source.marks is not None:
        is_repeat = jnp.minimum(source.repeats, math.log(2))
        own[-1] = jnp.where(local | _is_rearranging(source, state), is_repeat, source.repeats)
        # Whether a marked place lies between the cursor and this one finds "the next item of a
        # kind" however far away it is. Distances alone tell far places apart badly. A translation
        # does better without this cue.
        passed = jnp.cumsum(source.marks, axis=1)
        skipped = passed - source.marks - (state.cursor * passed).sum(axis=1, keepdims=True)
        own += [_is_used_up(source, state), state.only_inputs * jnp.tanh(jax.nn.relu(skipped))]
    return jnp.concatenate(
        [
            seen_from(state.cursor, [*near, gap == 2, *ramps]),
            seen_from(state.attention, near),
            jnp.stack(own, axis=1),
        ],
        axis=1,
    )


def _dense(inputs: list[jax.Array], weights: jax.Array) -> jax.Array:
    """An affine layer on the joined inputs. The last row of `weights` is the bias."""
    ones = jnp.ones((*inputs[0].shape[:-1], 1), weights.dtype)
    return project(jnp.concatenate([*inputs, ones], axis=-1), weights)


def _read(weights: jax.Array, memory: jax.Array) -> jax.Array:
    return (weights[:, :, None] * memory).sum(axis=1)


@dataclass(frozen=True)
class PointerLearner:
    """The pointer-generator with its loss, greedy decoding and optimiser. See `Learner`.

    Every token's embedding starts at zero, so a token that training never shows stays there.
    Training hides some tokens by zeroing their embeddings, which teaches the model to copy those.

    Attributes:
        vocab_size: the number of token ids. The id `vocab_size` is the end symbol.
        size: the units of the decoder, and of the encoder's two directions together.
        embedding_size: the size of a token's vector.
        learning_rate: AdamW's highest rate.
        weight_decay: AdamW's decay.
        dropout: the share of units that are dropped from each example.
        label_smoothing: the weight of a loss that keeps every token writable. Without it, the
            model learns never to stop at the lengths that training lacks.
        hiding: the mean share of an example's tokens that are hidden.
        hiding_uncopied: the chance of hiding an input token that the output lacks, such as a
            grammatical tag. The model then learns what each tag adds, and not whole sets by heart.
        any_length: whether `init` builds the model for long lists, or a plainer one that some
            stored learners have. The other methods tell the two apart by their parameters.
        local: whether to take away every means of counting. The encoder's cells then forget at
            once and the decoder's decay, and the bag of tokens is their maximum.
    """

    vocab_size: int
    size: int = 64
    embedding_size: int = 32
    learning_rate: float = 1e-2
    weight_decay: float = 0.4
    dropout: float = 0.2
    label_smoothing: float = 0.05
    hiding: float = 0.02
    hiding_uncopied: float = 0.04
    any_length: bool = True
    local: bool = False
    revision: ClassVar[int] = 2

    def init(self, key: jax.Array, batch: Examples) -> Params:
        """Returns fresh parameters."""
        size, half, embedding = self.size, self.size // 2, self.embedding_size
        memory, more = 2 * half + embedding, int(self.any_length)
        shapes = {
            "forward_input": (embedding + 1, 4 * half),
            "forward_recurrent": (half, 4 * half),
            "backward_input": (embedding + 1, 4 * half),
            "backward_recurrent": (half, 4 * half),
            "decoder_input": (2 * embedding + 1, 4 * size),
            "decoder_recurrent": (size + memory + 3 + more, 4 * size),
            "query": (size + 1, memory + _CUES + 2 * more),
            "combine": (size + memory + embedding + 3 + more, size),
            "readout": (size + 1, self.vocab_size + 2),
        }
        # One draw for all the weights compiles faster than one for each.
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = jnp.split(jax.random.normal(key, (ends[-1],)), ends[:-1])
        params = {
            name: part.reshape(shape) / shape[0] ** 0.5
            for (name, shape), part in zip(shapes.items(), parts, strict=True)
        }
        for name in ("forward_input", "backward_input", "decoder_input"):
            open_forget_gates = np.repeat([0.0, 1.0, 0.0, 0.0], shapes[name][1] // 4)
            params[name] = params[name].at[-1].set(open_forget_gates)
        zeros = jnp.zeros((self.vocab_size + 1, embedding))
        marks = {"marks": jnp.zeros((memory + 1, 1))} if self.any_length else {}
        return params | {"embedding": zeros, "bag": zeros} | marks

    def _embed(self, table: jax.Array, tokens: jax.Array, shown: jax.Array) -> jax.Array:
        visible = shown | (tokens == self.vocab_size)
        if self.vocab_size > common.MAX_ONE_HOT:
            return jnp.asarray(table)[tokens] * visible[..., None]
        return project(jax.nn.one_hot(jnp.where(visible, tokens, PAD), len(table)), table)

    def _encode(self, params: Params, inputs: Array, shown: jax.Array) -> tuple[_Source, _Decoder]:
        tokens, present = common.with_end(inputs, self.vocab_size)
        tokens = jnp.pad(tokens, ((0, 0), (1, 0)), constant_values=self.vocab_size)
        present = jnp.pad(present, ((0, 0), (1, 0)), constant_values=True)
        tables = jnp.concatenate([params["embedding"], params["bag"]], axis=1)
        embedded, bagged = jnp.split(self._embed(tables, tokens, shown), 2, axis=-1)
        zeros = common.zeros_beside(tokens, (tokens.shape[0], self.size // 2))

        def run(name: str, order: slice) -> jax.Array:
            drive = _dense([embedded.swapaxes(0, 1)[order]], params[f"{name}_input"])
            if self.local:
                drive += jnp.repeat(jnp.array([0, _SHUT, 0, 0]), self.size // 2)[None, None]
            weights = params[f"{name}_recurrent"]
            hiddens, _ = lstm_layer(weights, drive, present.T[order], (zeros, zeros))
            return hiddens[order].swapaxes(0, 1)

        both = [run("forward", slice(None)), run("backward", slice(None, None, -1))]
        memory = jnp.concatenate([*both, embedded], axis=-1)
        same = tokens[:, :, None] == tokens[:, None]
        repeats = jnp.log(jnp.tril(same).sum(axis=2)) * (tokens != self.vocab_size)
        bag, marks = _read(present, bagged), None
        if "marks" in params:
            bag *= _CUE_GAIN / present.sum(axis=1, keepdims=True)
            marks = jax.nn.sigmoid(_dense([memory], params["marks"])[..., 0])
        if self.local:
            bag = jnp.where(present[..., None], bagged, -jnp.inf).max(axis=1)
        source = _Source(tokens, present, memory, repeats, bag, same.sum(axis=2), marks)
        blank = common.zeros_beside(tokens, (tokens.shape[0], self.size))
        nowhere = common.zeros_beside(tokens, tokens.shape)
        start = nowhere.at[:, 0].set(1)
        zero = blank[:, :1]
        return source, _Decoder(blank, blank, zero, zero == 0, start, start, nowhere, nowhere)

    def _drive(
        self, params: Params, source: _Source, previous: jax.Array, shown: jax.Array
    ) -> jax.Array:
        """The part of the decoder's gates that its state does not affect, for `[time, batch]`."""
        embedded = self._embed(params["embedding"], previous, shown)
        bag = jnp.broadcast_to(source.bag, embedded.shape)
        return _dense([embedded, bag], params["decoder_input"])

    def _step(
        self, params: Params, source: _Source, state: _Decoder, drive: jax.Array, keep: jax.Array
    ) -> tuple[_Decoder, jax.Array, jax.Array]:
        """Returns the next state, and the chances of writing each token and copying each place."""
        # Whether any place is left to copy, and any token left to write, tells when to stop.
        real = (source.tokens != self.vocab_size)[:, None]
        any_length = source.marks is not None
        done = [state.copied, state.written > 0, _is_used_up(source, state)][: 2 + any_length]
        left = ((1 - jnp.stack(done, axis=1)) * real).max(axis=2)
        left = _CUE_GAIN * (left - 0.5)
        seen = [state.hidden * keep, _read(state.cursor, source.memory), state.since_copy, left]
        gates = activate(drive + jnp.concatenate(seen, axis=1) @ params["decoder_recurrent"])
        write, forget, candidate, read = jnp.split(gates, 4, axis=1)
        if any_length or self.local:
            forget *= jnp.where(self.local | _is_rearranging(source, state), _CELL_DECAY, 1)
        cell = forget * state.cell + write * candidate
        hidden = read * jnp.tanh(cell)
        query, cue_weights = jnp.split(
            _dense([hidden], params["query"]), [source.memory.shape[2]], axis=1
        )
        cues = _cues(source, state, self.local)
        scores = (query[:, None] * source.memory).sum(axis=2)
        scores += _CUE_GAIN * _read(cue_weights, cues)
        if any_length:
            width = source.present.sum(axis=1, keepdims=True)
            scores *= jnp.maximum(width / _USUAL_WIDTH, 1) ** _SHARPENING
        attention = jax.nn.softmax(jnp.where(source.present.at[:, 0].set(False), scores, -1e9))
        context = _read(attention, source.memory)
        combined = jnp.tanh(_dense([hidden * keep, context, source.bag, left], params["combine"]))
        logits, gate = jnp.split(
            _dense([combined * keep], params["readout"]), [self.vocab_size + 1], axis=1
        )
        writing = jax.nn.sigmoid(-gate) * jax.nn.softmax(logits)
        state = state._replace(hidden=hidden, cell=cell, attention=attention)
        return state, writing, jax.nn.sigmoid(gate) * attention * real[:, 0]

    def _observe(
        self, source: _Source, state: _Decoder, writing: Array, copying: Array, token: jax.Array
    ) -> tuple[_Decoder, jax.Array]:
        """Moves the cursor by Bayes' rule, given the output token. Also returns its chance."""
        matches = (source.tokens == token[:, None]) & (source.tokens != self.vocab_size)
        is_token = jnp.arange(self.vocab_size + 1)[None] == token[:, None]
        wrote = (writing * is_token).sum(axis=1, keepdims=True) + _TINY
        chance = wrote + (copying * matches).sum(axis=1, keepdims=True)
        came_from, since_copy = copying * matches / chance, wrote / chance
        state = state._replace(
            since_copy=since_copy,
            only_inputs=state.only_inputs & matches.any(axis=1, keepdims=True),
            cursor=came_from + since_copy * state.cursor,
            copied=jnp.minimum(state.copied + came_from, 1),
            written=state.written + matches,
        )
        return state, chance[:, 0]

    def _log_chances(
        self, params: Params, batch: Examples, key: jax.Array | None
    ) -> tuple[jax.Array, jax.Array, jax.Array]:
        """Runs the decoder on the true outputs. A key turns on dropout and hiding.

        Returns, for each step: the log chance of the target, the mean log chance of writing a
        token, and whether the step counts.
        """
        targets, counted = common.with_end(batch.outputs, self.vocab_size)
        previous = jnp.pad(targets[:, :-1], ((0, 0), (1, 0)), constant_values=self.vocab_size)
        widths = [self.size, batch.inputs.shape[1] + 2, previous.shape[1], 1]
        shape = (targets.shape[0], sum(widths))
        noise = jnp.ones(shape) if key is None else jax.random.uniform(key, shape)
        cuts = list(itertools.accumulate(widths[:-1]))
        units, input_noise, output_noise, share = jnp.split(noise, cuts, axis=1)
        keep = units if key is None else (units >= self.dropout) / (1 - self.dropout)
        # Most examples hide nothing and a few hide nearly all, as a list of new tokens would.
        hidden_share = share ** (1 / self.hiding - 1) if self.hiding else 0
        places = jnp.pad(batch.inputs, ((0, 0), (1, 1)), constant_values=PAD)
        uncopied = (places[:, :, None] != batch.outputs[:, None]).all(axis=2)
        shown = input_noise >= jnp.maximum(hidden_share, self.hiding_uncopied * uncopied)
        source, start = self._encode(params, batch.inputs, shown)
        drives = self._drive(params, source, previous.T, (output_noise >= hidden_share).T)

        def step(state: _Decoder, inputs: tuple[jax.Array, jax.Array]) -> tuple[_Decoder, tuple]:
            drive, target = inputs
            state, writing, copying = self._step(params, source, state, drive, keep)
            state, chance = self._observe(source, state, writing, copying, target)
            return state, (chance, writing)

        chances, writing = jax.lax.scan(step, start, (drives, targets.T))[1]
        factor = common.one_or_nan(batch, self.vocab_size)[:, None]
        return jnp.log(chances.T) * factor, jnp.log(writing + _TINY).mean(axis=2).T, counted

    @on_any_mesh(rows=None)
    def loss(self, params: Params, key: jax.Array, batch: Examples) -> Float[jax.Array, ""]:
        """The mean cross-entropy of each output token and of the end symbol, with dropout."""
        of_targets, of_any, counted = self._log_chances(params, batch, key)
        return -(of_targets + self.label_smoothing * of_any).mean(where=counted)

    @on_any_mesh(rows="batch")
    def log_likelihood(self, params: Params, batch: Examples) -> Float[jax.Array, " n"]:
        """The log probability of each whole output, with its end symbol."""
        of_targets, _, counted = self._log_chances(params, batch, None)
        # A sure model keeps the share `1 / (1 + label_smoothing)` for its answer.
        unsmoothed = jnp.minimum(of_targets + math.log1p(self.label_smoothing), 0)
        return unsmoothed.sum(axis=1, where=counted)

    @on_any_mesh(rows="inputs")
    def predict(
        self, params: Params, inputs: Int[Array, "n width"], max_length: int
    ) -> Int[jax.Array, "n length"]:
        """Decodes greedily from the model's own outputs, until it gives the end symbol."""
        valid, shown = common.within_vocabulary(inputs, self.vocab_size), jnp.ones((1, 1), bool)
        source, start = self._encode(params, inputs, shown)
        same = source.tokens[:, :, None] == source.tokens[:, None]

        def step(carry: tuple, _: jax.Array) -> tuple[tuple, jax.Array]:
            state, previous, ended = carry
            drive = self._drive(params, source, previous[None], shown)[0]
            state, writing, copying = self._step(params, source, state, drive, jnp.ones(()))
            # An input token's chance is that of writing it, plus that of copying any of its places.
            of_inputs = jnp.take_along_axis(writing, source.tokens, axis=1) + _read(copying, same)
            best = jnp.take_along_axis(source.tokens, of_inputs.argmax(axis=1)[:, None], axis=1)
            from_input = of_inputs.max(axis=1) >= writing.max(axis=1)
            token = jnp.where(from_input, best[:, 0], writing.argmax(axis=1))
            state, _chance = self._observe(source, state, writing, copying, token)
            ended |= token == self.vocab_size
            return (state, token, ended), jnp.where(ended, PAD, token)

        ended = common.zeros_beside(inputs, (inputs.shape[0],), bool)
        carry = (start, jnp.full_like(ended, self.vocab_size, int), ended)
        return common.mark_invalid(jax.lax.scan(step, carry, jnp.arange(max_length))[1].T, valid)

    def for_steps(self) -> "PointerLearner":
        """Returns the learner to train on a trace's rewrites, few of which need counting."""
        return replace(self, local=True)

    def optimizer(self, steps: int) -> optax.GradientTransformation:
        """AdamW, on the schedule that all built-in learners use."""
        return common.scheduled_adamw(steps, self.learning_rate, self.weight_decay)
