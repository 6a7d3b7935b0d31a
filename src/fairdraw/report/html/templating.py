"""Fill the templates, so that no text from a model or a user can act as markup."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairdraw.redaction import redacted
from fairdraw.report import wording
from fairdraw.report.escaping import plain
from fairdraw.stats.data.formatting import as_share, percent


def _printable(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, 2):g}"  # a coordinate: other numbers pass through a filter
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return plain(value)


def _share(value: float | None) -> str:
    return wording.MISSING if value is None else percent(value)


_TEMPLATES = Environment(
    loader=PackageLoader("fairdraw.report.html"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.filters.update(
    counted=wording.counted,
    number=wording.number,
    pvalue=wording.pvalue,
    score=wording.score,
    share=_share,
    as_share=as_share,
    kind=lambda block: type(block).__name__,
    spaced=wording.spaced,
    redacted=redacted,
)


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
