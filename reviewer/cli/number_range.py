"""A bounded number as an option's type."""

import math
from typing import Any

import click


class NumberRange(click.FloatRange):
    """click's own lets "nan" through, since it is neither below nor above any bound."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number
