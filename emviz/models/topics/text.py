"""From text to counts of words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from emviz.assets import asset
from emviz.errors import InputError, checkpoint
from emviz.language import for_tr, tr
from emviz.models.base import Option, Options

TEXT_OPTIONS = (
    Option("stop_words", for_tr("Stop words"), "remove", choices=("remove", "keep")),
    Option("min_documents", for_tr("Min. documents"), 1, limits=(1, 1_000_000)),
    Option("max_share", for_tr("Max. share"), 1.0, limits=(0.01, 1)),
    Option("max_words", for_tr("Vocabulary"), 1_000, limits=(2, 1_000_000)),
)

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
LETTER = rf"[^\W\d_{HAN}]"
TAIL = rf"(?:[^\W_{HAN}]+|[\u0300-\u036f]|['’](?={LETTER}))*"  # with accents and apostrophes
RUNS = re.compile(rf"([{HAN}]+|{LETTER}{TAIL})")
CHINESE = re.compile(f"[{HAN}]")


def split(text: str) -> list[str]:
    """The words of `text` and whatever lies between them. Joined, they give the text back."""
    runs = RUNS.split(text)
    if not CHINESE.search(text):
        return runs
    import rjieba  # its dictionary takes a moment to load

    return [piece for run in runs for piece in (rjieba.cut(run) if CHINESE.match(run) else [run])]


@lru_cache(maxsize=1 << 16)
def word_of(piece: str) -> str:
    """A piece of text as the vocabulary spells it, or "" if it is not a word."""
    if not RUNS.match(piece):
        return ""
    return unicodedata.normalize("NFKC", piece).lower().replace("’", "'").removesuffix("'s")


@cache
def stop_words() -> frozenset[str]:
    lists = (asset("data") / f"stop_words_{language}.txt" for language in ("english", "chinese"))
    return frozenset(word for path in lists for word in path.read_text("utf-8").split())


def count_words(texts: Iterable[str]) -> list[Counter[str]]:
    bags = []
    for text in texts:
        checkpoint()
        bags.append(Counter(filter(None, map(word_of, split(text)))))
    return bags


def choose_vocabulary(bags: list[Counter[str]], options: Options) -> tuple[list[str], str]:
    """The words that pass the cut-offs, sorted, and a sentence on those that do not."""
    totals: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for bag in bags:
        totals.update(bag)
        spread.update(bag.keys())
    words = sorted(totals, key=lambda word: (-totals[word], word))
    fewest, share = options["min_documents"], options["max_share"]
    stopped = stop_words() if options["stop_words"] == "remove" else ()
    losses = []

    def keep(kept: list[str], reason: str) -> None:
        if len(kept) < len(words):
            losses.append(tr(reason, n=len(words) - len(kept), fewest=fewest, share=share))
        words[:] = kept

    keep([w for w in words if w not in stopped], for_tr("{n:,} as stop words"))
    keep(
        [w for w in words if spread[w] >= fewest],
        for_tr("{n:,} in fewer than {fewest:,} documents"),
    )
    keep(
        [w for w in words if spread[w] / len(bags) <= share],
        for_tr("{n:,} in over {share:.0%} of documents"),
    )
    keep(words[: options["max_words"]], for_tr("{n:,} as the rarest"))
    summary = tr("Words kept: {count:,} of {total:,}.", count=len(words), total=len(totals))
    if losses:
        summary = tr("{summary} Left out: {losses}.", summary=summary, losses=", ".join(losses))
    if len(words) < 2:
        raise InputError(tr("Topics need at least two different words. {summary}", summary=summary))
    return sorted(words), summary
