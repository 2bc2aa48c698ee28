"""Formulas as text."""

from vast._bindings import Array, Vast, to_arrays


def evaluate(formula: str, /, **values: object) -> Array:
    """Evaluates a formula over named arrays and numbers, as `vast eval` and `vast_evaluate` do.

    Unlike Python's `eval`, it can only call Vast's routines, and it changes none of the arrays.
    """
    if "\0" in formula:
        raise ValueError("a formula cannot hold a null character")
    return Vast.evaluate(formula, ", ".join(values), to_arrays(values.values()), None, [])
