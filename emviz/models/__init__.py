"""The registry of models."""

from emviz.data.table import Selection, Table
from emviz.errors import InputError
from emviz.models import hmm, incomplete, mixtures, topics
from emviz.models.base import Model, Options

MODELS: dict[str, type[Model]] = {
    model.name: model for group in (mixtures, incomplete, hmm, topics) for model in group.MODELS
}


def bind(
    name: str,
    table: Table,
    columns: tuple[str, ...] | None = None,
    counts: str | None = None,
    options: Options | None = None,
) -> Model:
    """The model called `name`, on the given columns or on those that it would choose."""
    if name not in MODELS:
        raise InputError(f"There is no model “{name}”. The models are: {', '.join(MODELS)}.")
    model, options = MODELS[name], options or {}
    if unknown := options.keys() - {option.name for option in model.options}:
        raise InputError(f"The model “{name}” has no option {', '.join(sorted(unknown))}.")
    chosen = {o.name: o.accept(options.get(o.name, o.default)) for o in model.options}
    if columns is None:
        taken = {counts, *(chosen[o.name] for o in model.options if o.is_column)}
        rest = tuple(column for column in table.columns if column.name not in taken)
        columns = model.default_columns(Table(table.name, rest))
    if not columns:
        raise model.unsuited()
    return model.bound_to(Selection.of(table, columns, counts), chosen)
