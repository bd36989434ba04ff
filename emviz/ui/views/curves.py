"""What the bound view plots: a slice through θ, with L and the bounds along it."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from emviz.arrays import Array
from emviz.engine.frame import Frame, rounding
from emviz.engine.moment import Moment
from emviz.engine.slices import Slice, between, position_on
from emviz.models.base import Expectation
from emviz.models.parameters import Coordinate

STEP_SPAN = (-0.8, 1.8)


@dataclass(eq=False)
class Curves:
    """Bounds are exact at once. L takes a pass for each point, so it may fill in later."""

    slice: Slice
    x_before: float | None  # where θ was before this iteration's M-step, if that is on the slice
    x_after: float | None
    loglik: Array = field(init=False)  # NaN where not yet known
    _bounds: dict[Expectation, Array] = field(default_factory=dict)
    _is_tractable: bool = True

    def __post_init__(self) -> None:
        self.loglik = np.full(len(self.slice.x), np.nan)

    @classmethod
    def along_step(cls, moment: Moment) -> "Curves":
        """A step by hand that lies on the way to the best M-step is shown on that line."""
        model, start, end, q = (
            moment.model,
            moment.before.theta,
            moment.after_m.theta,
            moment.after_e.q,
        )
        x_after = 1.0
        if moment.after_m.by_hand and q:
            best, _ = model.maximise(q.stats, start, moment.leg.held)
            if (position := position_on(start, best, end)) is not None:
                end, x_after = best, position
        line = Slice.over(model, between(start, end), STEP_SPAN, [0, 1, x_after])
        return cls(line, 0, x_after)._knowing(moment)

    @classmethod
    def along(cls, coordinate: Coordinate, moment: Moment) -> "Curves":
        """Through the θ on show, with all else held."""
        theta = moment.frame.theta

        def position(frame: Frame) -> float | None:
            there = coordinate.set(theta, x := coordinate.get(frame.theta))
            on_slice = all(np.allclose(there[n], frame.theta[n], rtol=1e-12, atol=0) for n in theta)
            return x if on_slice else None

        ends = position(moment.before), position(moment.after_m)
        marks = [coordinate.get(theta), *(x for x in ends if x is not None)]
        line = Slice.over(
            moment.model, partial(coordinate.set, theta), coordinate.span(theta), marks
        )
        return cls(line, *ends)._knowing(moment)

    @property
    def is_complete(self) -> bool:
        return not (self._is_tractable and np.isnan(self.loglik).any())

    def bound(self, q: Expectation) -> Array:
        if q not in self._bounds:
            self._bounds[q] = self.slice.bound(q)
        return self._bounds[q]

    def advance(self) -> bool:
        """Compute L at one more point. False once there are none left."""
        if self.is_complete:
            return False
        i = next(i for i in self.slice.coarse_to_fine if np.isnan(self.loglik[i]))
        self.loglik[i] = self.slice.model.loglik(self.slice.thetas[i])
        return True

    def sketched_loglik(self, bound: Array) -> Array:
        """L where it is known. In between, the gap above the bound is taken as quadratic."""
        loglik, x = self.loglik.copy(), self.slice.x
        known = np.isfinite(loglik) & np.isfinite(bound)
        if self.is_complete or not known.any():
            return loglik
        root_gaps = np.sqrt(np.maximum(loglik[known] - bound[known], 0))
        return np.asarray(bound + np.interp(x, x[known], root_gaps, np.nan, np.nan) ** 2)

    def _knowing(self, moment: Moment) -> "Curves":
        self._is_tractable = moment.frame.loglik is not None
        for x, frame in ((self.x_before, moment.before), (self.x_after, moment.after_m)):
            self.loglik[self.slice.x == x] = frame.loglik
        return self


def step_is_visible(moment: Moment) -> bool:
    """Whether this iteration changes the bound by more than rounding, so that its line shows."""
    before, after = moment.after_e.bound, moment.after_m.bound
    assert before is not None
    assert after is not None
    return abs(after - before) > 300 * rounding(before, moment.model.n_observations)
