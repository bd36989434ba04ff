"""Baum–Welch, worked by hand: filter forwards, smooth backwards, and count."""

from typing import TYPE_CHECKING

import numpy as np

from emviz.arrays import Array, Indices
from emviz.language import tr
from emviz.models.arithmetic import ONE, Amount, constant, sub, total
from emviz.models.base import EXACT, Expectation
from emviz.models.hmm.unrolled import Paths
from emviz.models.responsibilities import describe
from emviz.models.sheet import Sheet

if TYPE_CHECKING:
    from emviz.models.hmm.base import HiddenMarkov


def work_chain(model: "HiddenMarkov", sheet: Sheet, q: Expectation, paths: Paths) -> None:
    family, states = model.family, range(model.n_components)
    steps = np.arange(sheet.rows.start, sheet.rows.stop)
    is_seen, starts = model.sequences.seen[steps], model.sequences.starts
    is_first = np.isin(steps, starts)
    is_last = np.isin((steps + 1) % model.layout.n_steps, starts)
    seen = family.show(sheet, family.x[:, model.layout.cell_of(steps)])
    for column in sheet.columns:
        column.values = np.where(is_seen, column.values, np.nan)

    onward: list[list[Amount]] | None = None
    workings: list[Amount | None] = [None for _ in states]
    note = tr("{rule} It is over whole paths.", rule=describe(q.rule, -1)[0])
    if q.rule == EXACT:
        emitted = [family.density(seen, q.theta, k) for k in states]
        forward, onward = _filter(sheet, paths, steps, is_first, is_seen, emitted)
        workings = [forward[k] if is_last[0] else forward[k] * total(onward[k]) for k in states]
        note = tr("A prime marks the next step.") * (not is_last[0])
        onward = [[forward[k] * each for each in onward[k]] for k in states]

    sheet.group, totals = tr("responsibility"), family.sizes(q.stats.emitted)
    shares, sizes = [], []
    for k in states:
        values = paths.shares[k, steps]
        shares.append(sheet.derive(sub("q", k), workings[k], k, values=values, note=note))
        if model.sequences.seen.all():
            sizes.append(sheet.add_up(totals[k]))
    if not sizes:
        sheet.group, observed = tr("where seen"), Amount(1.0 * is_seen, tr("[seen]"))
        for k in states:
            shares[k] = sheet.derive(f"s·{shares[k].form}", observed * shares[k], k)
            sizes.append(sheet.add_up(totals[k]))
    family.work(sheet, seen, shares, sizes, q.stats.emitted, model.noun)

    pairs = paths.pairs(steps) * ~is_last
    for k in states:
        sheet.group, moves = tr("moves from state {number}", number=k + 1), []
        for j in states:
            working = onward[k][j] if onward and not is_last[0] else None
            why = tr("The sequence ends here, so there is no move.") if is_last[0] else note
            sheet.derive(f"{k + 1}→{j + 1}", working, k, values=pairs[k, j], note=why)
            moves.append(sheet.add_up(q.stats.moves[k, j]))
        for j in states:
            sheet.update(model.transition, j, k, moves[j] / total(moves), moves[j])
    sheet.group, begins = tr("starts"), Amount(1.0 * is_first, tr("[first step]"))
    for k in states:
        working = begins * Amount(paths.shares[k, steps], sub("q", k))
        first = sheet.tally(sub(tr("start"), k), working, q.stats.firsts[k], k)
        sheet.update(model.parameters[0], 0, k, first / Amount(len(starts), tr("sequences")), first)


def _filter(
    sheet: Sheet,
    paths: Paths,
    steps: Indices,
    is_first: Array,
    is_seen: Array,
    emitted: list[Amount],
) -> tuple[list[Amount], list[list[Amount]]]:
    """The forward columns. Returns α, and what turns α_k into each expected move from k."""
    assert paths.chain is not None
    theta, states = sheet.theta, range(len(emitted))
    before, now = (np.exp(paths.chain.filtered[:, each]) for each in (steps - 1, steps))
    moves = [
        [Amount(theta["transition"][k, j], sub(sub("A", k), j)) for j in states] for k in states
    ]
    sheet.group, priors, likelihoods = tr("from the past"), [], []
    for k in states:
        working = total(Amount(before[j], sub(tr("previous α"), j)) * moves[j][k] for j in states)
        values = np.where(is_first, theta["initial"][k], working.value)
        working = Amount(theta["initial"][k], sub(tr("initial"), k)) if is_first[0] else working
        priors.append(sheet.derive(sub(tr("prior"), k), working, k, values=values))
    sheet.group = tr("emission")
    for k, density in enumerate(emitted):
        values, note = np.where(is_seen, density.value, 1), tr("Nothing was seen at this step.")
        working, note = (density, "") if is_seen[0] else (ONE, note)
        likelihoods.append(sheet.derive(sub("b", k), working, k, values=values, note=note))
    sheet.group = tr("forward")
    joints = [prior * b for prior, b in zip(priors, likelihoods, strict=True)]
    note = tr("The chance of this state, given the steps up to here.")
    forward = [
        sheet.derive(sub("α", k), joints[k] / total(joints), k, values=now[k], note=note)
        for k in states
    ]
    ahead, later = theta["transition"].T @ now, paths.following(steps)
    gains = [
        Amount(later[j], sub("q′", j)) / Amount(ahead[j], sub(tr("prior′"), j))
        if ahead[j, 0]
        else constant(0)
        for j in states
    ]
    return forward, [[moves[k][j] * gains[j] for j in states] for k in states]
