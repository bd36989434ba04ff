"""The registry of models."""

from emviz.data.limits import check_memory
from emviz.data.table import Selection, Table
from emviz.errors import InputError
from emviz.language import tr
from emviz.models import hmm, incomplete, mixtures, topics
from emviz.models.base import Model, Options
from emviz.models.rowwise import RowwiseModel

MODELS: dict[str, type[Model]] = {
    model.name: model for group in (mixtures, incomplete, hmm, topics) for model in group.MODELS
}
# Each component of these keeps a matrix of all pairs of columns.
_PAIRWISE = ("gaussian", "hmm-gaussian", "missing-normal", "regression")


def bind(
    name: str,
    table: Table,
    columns: tuple[str, ...] | None = None,
    counts: str | None = None,
    options: Options | None = None,
    ignored: tuple[str, ...] = (),
) -> Model:
    """The model called `name`, on the given columns or on those that it would choose."""
    if name not in MODELS:
        raise InputError(
            tr(
                "There is no model “{name}”. The models are: {names}.",
                name=name,
                names=", ".join(MODELS),
            )
        )
    model, options = MODELS[name], options or {}
    if unknown := options.keys() - {option.name for option in model.options}:
        raise InputError(
            tr(
                "The model “{name}” has no option {options}.",
                name=name,
                options=", ".join(sorted(unknown)),
            )
        )
    chosen = {o.name: o.accept(options.get(o.name, o.default)) for o in model.options}
    if columns is None:
        taken = {counts, *ignored, *(chosen[o.name] for o in model.options if o.is_column)}
        rest = tuple(column for column in table.columns if column.name not in taken)
        columns = model.default_columns(Table(table.name, rest))
    if not columns:
        raise model.unsuited()
    _check_size(model, len(table), len(columns), chosen.get("k", 1))
    return model.bound_to(Selection.of(table, columns, counts), chosen)


def _check_size(model: type[Model], rows: int, columns: int, k: int) -> None:
    """Refuse a fit from a rough count of the numbers it would hold, before it takes any memory."""
    each_row = 4 * columns + (0 if issubclass(model, RowwiseModel) else 3 * k)
    statistics = k * columns ** (2 if model.name in _PAIRWISE else 1)
    copies = 30 + rows // 512  # in the latest half-steps, and one for each block of a pass
    check_memory(
        8 * (rows * each_row + copies * statistics),
        tr(
            "Fitting {rows:,} rows of {columns} column with K = {k}"
            if columns == 1
            else "Fitting {rows:,} rows of {columns:,} columns with K = {k}",
            rows=rows,
            columns=columns,
            k=k,
        ),
        tr("Choose fewer columns or a smaller K, or fit a sample of the rows."),
    )
