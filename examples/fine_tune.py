"""Fine-tunes a small pretrained model on a few examples, and on those plus ours, and scores both.

    pip install torch transformers
    python examples/fine_tune.py

Neither library is a dependency of ours. The model is downloaded from Hugging Face on first use.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from experiments import augment
from experiments.io.writing.prompts import answer_in, completion, prompt
from experiments.reader import read_examples

HERE = Path(__file__).parent
Row = tuple[str, str]
"""A prompt and its completion."""


def read(path: str) -> list[Row]:
    return [(prompt(x), completion(y)) for x, y in read_examples(path, tokens="text").pairs]


def made_from(options: argparse.Namespace) -> list[Row]:
    """Returns the rows that the `augment` command writes."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--{name}={vars(options)[name]}" for name in ("examples", "tokens", "seed")]
        flags += ["--out_format=prompts", f"--out_dir={folder}", "--folds=0"]
        if status := augment.main(flags + ["--traces"] * options.traces):
            raise SystemExit(status)
        (file,) = Path(folder).glob("*.prompts.jsonl")
        rows = map(json.loads, file.read_text().splitlines())
    return [(row["prompt"], row["completion"]) for row in rows]


def fine_tune(model: Any, tokenizer: Any, rows: list[Row], options: argparse.Namespace) -> None:
    rng = random.Random(options.seed)
    torch.manual_seed(options.seed)
    optimizer = torch.optim.AdamW(model.parameters(), options.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, options.steps)
    model.train()
    for _ in range(options.steps):
        prompts, completions = zip(*rng.choices(rows, k=options.batch_size), strict=True)
        batch = tokenizer(prompts, text_target=completions, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100  # The loss skips these.
        model(**batch.to(model.device)).loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def accuracy(model: Any, tokenizer: Any, tests: list[Row], most_tokens: int) -> float:
    """Returns the share of the tests whose greedy completion ends in just the right answer."""
    model.eval()
    right = 0
    for start in range(0, len(tests), 50):
        prompts, wanted = zip(*tests[start : start + 50], strict=True)
        batch = tokenizer(prompts, padding=True, return_tensors="pt").to(model.device)
        ids = model.generate(**batch, max_new_tokens=most_tokens, do_sample=False)
        texts = tokenizer.batch_decode(ids, skip_special_tokens=True)
        for text, expected in zip(texts, wanted, strict=True):
            # A model that was not tuned does not know our marker, so a bare answer counts too.
            right += answer_in(expected) in (answer_in(text), text.strip())
    return right / len(tests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", default=str(HERE / "phones.csv"), help="Pairs of strings.")
    parser.add_argument("--test_examples", default=str(HERE / "phones_test.csv"))
    parser.add_argument("--tokens", default="text", choices=["text", "words", "characters"])
    parser.add_argument("--traces", action="store_true", help="Our rows hold the steps.")
    parser.add_argument("--model", default="google/flan-t5-small", help="An encoder-decoder.")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--batch_size", type=int, default=8)
    parser.add_argument("--learning_rate", type=float, default=1e-3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    new, given, tests = made_from(options), read(options.examples), read(options.test_examples)
    held_out = {x for x, _ in tests}
    given, new = ([row for row in rows if row[0] not in held_out] for rows in (given, new))
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    longest = max(map(len, tokenizer([y for _, y in given + new + tests])["input_ids"]))
    device = "cuda" if torch.cuda.is_available() else "cpu"

    print(f"\n{'trained on':12}{'rows':>6}  accuracy on {len(tests)} held-out examples")
    for name, rows in {"nothing": [], "given": given, "given + ours": given + new}.items():
        model = AutoModelForSeq2SeqLM.from_pretrained(options.model).to(device)
        if rows:
            fine_tune(model, tokenizer, rows, options)
        score = accuracy(model, tokenizer, tests, longest + 8)
        print(f"{name:12}{len(rows):6}  {score:.3f}", flush=True)


if __name__ == "__main__":
    main()
