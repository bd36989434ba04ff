"""The command line."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from emviz import api
from emviz.engine.algorithms import ALGORITHMS
from emviz.errors import InputError
from emviz.models import MODELS
from emviz.workspace.examples import OPENING, examples
from emviz.workspace.views import VIEW_TITLES

COMMANDS = ("fit", "list")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
            window = argparse.ArgumentParser(prog="emviz")
            window.add_argument("data", nargs="?", metavar="FILE")
            window.add_argument("--example", default=OPENING, metavar="NAME")
            api.show(**vars(window.parse_args(arguments)))
        else:
            given = vars(_parser().parse_args(arguments))
            given.pop("command")(**given)
            sys.stdout.flush()
    except InputError as error:
        print(f"emviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="emviz",
        description="See why the EM algorithm works. `emviz`, `emviz FILE` and "
        "`emviz --example NAME` open the window.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        added.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
        added.set_defaults(command=run, as_json=False)
        return added

    command("list", _list, "List models, algorithms, examples, lessons and views.")
    fit = command("fit", _fit, "Fit a model without opening the window.")
    fit.add_argument("file", metavar="FILE")
    fit.add_argument("--model", choices=MODELS, metavar="NAME", help="default: gaussian")
    fit.add_argument("--columns", metavar="A,B", help="default: all that suit the model")
    fit.add_argument("--counts", metavar="COLUMN", help="each row's frequency")
    fit.add_argument("--algorithm", choices=ALGORITHMS, help="default: em")
    fit.add_argument("--start", metavar="FILE.json", help="the starting θ")
    fit.add_argument("--lock", action="append", metavar="NAME", help="hold weights, means.2, ...")
    fit.add_argument("--iterations", type=int, metavar="N", help="exactly N, with no stopping rule")
    fit.add_argument("--restarts", type=int, metavar="N", help="keep the best of N starts")
    fit.add_argument("--seed", type=int, metavar="N", help="default: 0")
    options = {o.name: o for model in reversed(MODELS.values()) for o in model.options}
    for name, option in reversed(options.items()):
        fit.add_argument(
            f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}",
            type=type(option.default) if option.limits else str,
            choices=option.choices or None,
            help=f"{option.label.lower()}; default: {option.default}",
        )
    return parser


def _fit(file: str, as_json: bool, **choices: Any) -> None:
    run = api.fit(file, **choices)
    if as_json:
        theta = {name: value.tolist() for name, value in run.theta.items()}
        print(json.dumps(vars(run) | {"theta": theta}, allow_nan=False))
        return
    print(f"{run.status} after {run.iterations:,} iterations", *run.messages, sep="\n")
    bound = run.trace[-1]["bound"] if run.trace and run.loglik is None else None
    for name, number in (("log-likelihood", run.loglik), ("lower bound", bound), ("BIC", run.bic)):
        if number is not None:
            print(f"{name}: {number:.6f}")
    for name, value in run.theta.items():
        text = np.array2string(value, formatter={"float_kind": "{:.10g}".format}, threshold=200)
        print(f"{name}:", text, sep="\n" if value.ndim > 1 else " ")


def _list(as_json: bool) -> None:
    titles: dict[str, dict[str, str]] = {
        "models": {name: f"{model.title}: {model.needs}" for name, model in MODELS.items()},
        "algorithms": {name: algorithm.title for name, algorithm in ALGORITHMS.items()},
        "examples": {name: example.title for name, example in examples().items()},
        "lessons": {},
        "views": VIEW_TITLES,
    }
    if as_json:
        print(json.dumps({kind: list(entries) for kind, entries in titles.items()}))
        return
    for kind, entries in titles.items():
        if entries:
            print(f"{kind}:", *(f"  {n:<22}{title}" for n, title in entries.items()), sep="\n")
