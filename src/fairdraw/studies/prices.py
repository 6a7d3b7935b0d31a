"""The prices that a user gives for models, in Inspect's format. Inspect then prices each call."""

import math
from collections.abc import Mapping

from inspect_ai.model import Model, ModelCost, ModelInfo, get_model_info, set_model_info

from fairdraw.errors import InputError, as_input_error
from fairdraw.files import read_document
from fairdraw.params.values import number, one_of

Prices = Mapping[str, ModelCost]
_EXAMPLE = "{input: 0.15, output: 0.60}, in dollars per million tokens"
# Inspect turns on Claude's prompt caching, which Anthropic charges at these multiples of `input`.
_CLAUDE_CACHE = {"input_cache_write": 1.25, "input_cache_read": 0.1}


def price_of(model: str, given: object) -> ModelCost:
    """A model's price. A cache price that is left out is Anthropic's for Claude, else `input`."""
    if not (isinstance(given, dict) and {"input", "output"} <= given.keys()):
        raise InputError(f"a price needs both input and output, as in {_EXAMPLE}")
    rates = {one_of("price", k, ModelCost.model_fields): number(k, v) for k, v in given.items()}
    if not all(0 <= rate < math.inf for rate in rates.values()):
        raise InputError(f"a price can't be negative; write it as {_EXAMPLE}")
    multiples = _CLAUDE_CACHE if model.startswith("anthropic/") or "claude" in model.lower() else {}
    defaults = {name: rates["input"] * multiples.get(name, 1) for name in ModelCost.model_fields}
    return ModelCost(**defaults | rates)


def read_prices(path: str) -> dict[str, ModelCost]:
    """The file that Inspect's --model-cost-config takes: a price under each model's name."""
    document, prices = read_document(path), {}
    if not isinstance(document, dict) or not document:
        raise InputError(f"{path} must hold lines such as openai/gpt-4o-mini: {_EXAMPLE}")
    for model, given in document.items():
        with as_input_error(f"{path}, {model}"):
            prices[model.strip()] = price_of(model.strip(), given)
    return prices


def priced(model: Model, name: str, prices: Prices) -> Model:
    """Tell Inspect the model's price, even if it is a model that Inspect doesn't list.

    One with no price is said to have none, or it would get that of the same model elsewhere.
    """
    if prices:
        info = get_model_info(model) or ModelInfo()
        set_model_info(str(model), info.model_copy(update={"cost": prices.get(name)}))
    return model
