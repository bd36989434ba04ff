"""Right-censored times. Z is the true time of each row whose event was not seen."""

from abc import abstractmethod

import numpy as np

from emviz.arrays import Array, Mask
from emviz.data.table import Selection, Table
from emviz.errors import InputError
from emviz.language import for_tr, tr
from emviz.models.arithmetic import Amount
from emviz.models.base import Model
from emviz.models.incomplete.completion import weights_of
from emviz.models.parameters import Theta
from emviz.models.sheet import Sheet, weigh


class Censored(Model):
    needs = for_tr("two columns: a time, then an event that is 1 if it was seen and 0 if censored")
    view = "lifelines"
    discrete_z = False

    times: Array
    seen: Mask
    weights: Array

    @abstractmethod
    def log_survival(self, theta: Theta, times: Array) -> Array:
        """log P(T > t | θ)."""

    @classmethod
    def default_columns(cls, table: Table) -> tuple[str, ...]:
        """The last column of 0s and 1s, and the column of numbers nearest before it."""
        names = table.names("number")
        events = [n for n in names if np.isin(table[n].values[~table[n].missing], (0, 1)).all()]
        times = [name for name in names if name not in events]
        if not (times and events):
            return names[:2]
        before = [name for name in times if names.index(name) < names.index(events[-1])]
        return (before or times[:1])[-1], events[-1]

    def show(self, sheet: Sheet) -> tuple[Amount, Amount | None]:
        """A worksheet's columns of data. Returns the times and the counts."""
        times = sheet.given(self.data.names[0], self.times[sheet.rows])
        sheet.given(self.data.names[1], 1.0 * self.seen[sheet.rows], tr("0 is a censored time."))
        count = sheet.counts(self.data.counts)
        sheet.group = tr("expected under q")
        return times, count

    def work_mean(
        self, sheet: Sheet, censored: Amount, note: str, count: Amount | None, total: float
    ) -> Amount:
        """The column of expected times, and from it the new mean. Returns the column."""
        times, seen = self.times[sheet.rows], self.seen[sheet.rows]
        values = np.where(seen, times, censored.value)
        if seen[0]:
            censored, note = Amount(times, self.data.names[0]), tr("This time was seen.")
        expected = sheet.derive("E[t]", censored, values=values, note=note)
        if count:
            sheet.derive(*weigh(count, "E[t]", expected))
        summed = sheet.add_up(total)
        sheet.update(self.parameters[0], 0, 0, summed / Amount(self.data.total, "N"), summed)
        return expected

    def bind(self, data: Selection) -> None:
        if len(data.columns) != 2:
            raise self.unsuited()
        self.data = data = data.complete()
        self.times, events = data.numbers()
        self.seen, self.weights = events == 1, weights_of(data)
        if (wrong := events[~self.seen & (events != 0)]).size:
            raise InputError(
                tr(
                    "Column “{name}” must be 1 where the event was seen and 0 where the time is "
                    "censored, but it has {value:g}. Give the time first, then the event.",
                    name=data.names[1],
                    value=wrong[0],
                )
            )
        if not self.seen.any():
            raise InputError(
                tr(
                    "Every time is censored (“{name}” is always 0), so L has no maximum: it rises "
                    "for ever with the mean.",
                    name=data.names[1],
                )
            )
