"""The part of a worksheet that goes from joint probabilities to expected counts."""

from collections.abc import Sequence

import numpy as np

from emviz.arrays import Array
from emviz.language import tr
from emviz.models.arithmetic import Amount, sub, total
from emviz.models.base import Rule
from emviz.models.sheet import Sheet

# Beyond this a probability or density does not fit in a float, and the sheet shows its log.
FARTHEST_LOG = 700


def work_joints(sheet: Sheet, logs: Array, workings: Sequence[Amount]) -> list[Amount]:
    """The columns of p(y, z), given the model's own logs of it."""
    sheet.group = tr("joint p(y, z)")
    if abs(logs.max(axis=0)).max() < FARTHEST_LOG:
        return [
            sheet.derive(sub(tr("joint"), k), working, k, values=np.exp(logs[k]))
            for k, working in enumerate(workings)
        ]
    joints, peak = [], Amount(logs.max(axis=0), tr("largest"))
    for k, working in enumerate(workings):
        logged = Amount(logs[k], "log({})", (working,))
        gap = sheet.derive(sub(tr("log joint"), k), logged, k) - peak
        joints.append(Amount(np.exp(gap.value), "exp({})", (gap,)))
    return joints


def work_shares(
    sheet: Sheet,
    rule: Rule,
    joints: Sequence[Amount],
    shares: Array,
    count: Amount | None,
    sizes: Array | None,
) -> tuple[list[Amount], list[Amount]]:
    """The columns of q. Returns each row's expected counts and, given `sizes`, their totals."""
    note, is_worked = describe(rule, sheet.rows.start)
    if rule.beta != 1:
        joints = [joint ** Amount(rule.beta, "β") for joint in joints]
    sheet.group, marginal = tr("responsibility"), total(joints)
    expected, totals = [], []
    for k, joint in enumerate(joints):
        working = joint / marginal if is_worked else None
        expected.append(sheet.derive(sub("q", k), working, k, values=shares[k], note=note))
        if count is None and sizes is not None:
            totals.append(sheet.add_up(sizes[k]))
    if count is not None:
        sheet.group = tr("expected")
        for k, share in enumerate(expected):
            expected[k] = sheet.derive(f"n·{share.form}", count * share, k)
            if sizes is not None:
                totals.append(sheet.add_up(sizes[k]))
    return expected, totals


def describe(rule: Rule, row: int) -> tuple[str, bool]:
    """How a row's q departs from the posterior, and whether arithmetic still gives it."""
    if any(edited == row for edited, _ in rule.rows):
        return tr("You set this row's q by hand."), False
    if rule.seed is not None:
        return tr("A stochastic E-step: z was drawn at random, and q counts the draws."), False
    if rule.beta == np.inf:
        return tr("A hard E-step: q is all on the likeliest z."), False
    if rule.beta == 0:
        return tr("With β = 0, q is even over every possible z."), False
    return tr("q is tempered, with β = {beta:.3g}.", beta=rule.beta) * (rule.beta != 1), True
