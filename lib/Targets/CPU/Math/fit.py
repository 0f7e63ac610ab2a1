"""Derives Coefficients.h. Needs numpy and mpmath.

python3 fit.py | clang-format-22 > Coefficients.h
"""

from collections.abc import Callable
from typing import Any

import mpmath as mp  # type: ignore[import-not-found]
import numpy as np

Function = Callable[[Any], Any]
Interval = tuple[float, float]

mp.mp.prec = 160
SINGLE, DOUBLE = 24, 53
PIECES = 8


def rounded(value: Any, bits: int) -> Any:
    with mp.workprec(bits):
        return +value


def nodes(interval: Interval, count: int = 200) -> list[Any]:
    low, high = map(mp.mpf, interval)
    return [low + (high - low) * mp.sin(mp.pi * (i + 0.5) / count / 2) ** 2 for i in range(count)]


def minimax(matrix: Any, target: Any) -> Any:
    """Lawson's algorithm: least squares, weighted ever more towards the worst points."""
    norms = np.abs(matrix).max(axis=0)
    weights = np.ones(len(target))
    for _ in range(60):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(matrix / norms * root[:, None], target * root)[0] / norms
        weights *= np.abs(matrix @ solution - target) + 1e-40
        weights /= weights.max()
    return solution


def fit(rows: list[tuple[Any, Any, Any]], count: int, bits: int) -> tuple[list[Any], float]:
    """Minimises weight * (P(t) - value) over rows of (t, value, weight).

    Rounds one coefficient at a time, so that the later ones make up for it.
    """
    matrix = np.array([[float(w * t**k) for k in range(count)] for t, _, w in rows])
    terms = [mp.mpf(0)] * count

    def errors() -> Any:
        return np.array([float(w * (v - mp.polyval(terms[::-1], t))) for t, v, w in rows])

    for fixed in [0, *range(count)]:
        for k, change in enumerate(minimax(matrix[:, fixed:], errors()), fixed):
            terms[k] += float(change)
        terms[fixed] = rounded(terms[fixed], bits)
    return terms, float(np.log2(np.abs(errors()).max()))


def spell(values: list[Any], bits: int) -> str:
    digits = 9 if bits == SINGLE else 17
    return "{" + ", ".join(f"{float(value):.{digits}g}" for value in values) + "}"


def polynomial(name: str, formula: str, interval: Interval, count: int, bits: int = SINGLE) -> None:
    """`formula` is "f(x) = g(x) + h(x) * P(t(x))", in mpmath's names."""
    exact, form = formula.replace("^", "**").split(" = ")
    rows = []
    for x in nodes(interval):
        names = {**vars(mp), "x": x}
        value = eval(exact, names)
        offset = eval(form, {**names, "P": lambda _: 0})
        factor = eval(form, {**names, "P": lambda _: 1}) - offset
        t = (eval(form, {**names, "P": lambda t: t}) - offset) / factor
        rows.append((t, (value - offset) / factor, abs(factor / value)))
    terms, error = fit(rows, count, bits)
    print(f"\n/// {formula}\n/// on {list(interval)}, within 2^{error:.1f}.")
    print(f"inline constexpr double k{name}[] = {spell(terms, bits)};")


def pick_center(function: Function, interval: Interval) -> Any:
    """A point near the middle at which the function's value is nearly a float."""
    middle = sum(interval) / 2
    points = [rounded(mp.mpf(middle * (1 + i / 4096)), SINGLE) for i in range(-64, 64)]
    return min(points, key=lambda x: abs(rounded(function(x), SINGLE) / function(x) - 1))


def piecewise(name: str, formula: str, limit: float, binades: int, count: int) -> None:
    """See `Piecewise` in Primitives.h. The first piece is exact at 0."""

    def function(x: Any) -> Any:
        return eval(formula.replace("^", "**"), {**vars(mp), "x": x})

    per_binade = PIECES // binades
    slope = float(rounded(mp.mpf((2 * 2**binades - 2.001) / limit), SINGLE))
    ends = [
        (2 * 2 ** (i // per_binade) * (1 + i % per_binade / per_binade) - 2) / slope
        for i in range(PIECES + 1)
    ]
    centers, columns, worst = [], [], -np.inf
    for interval in zip(ends, ends[1:], strict=False):
        center = pick_center(function, interval) if interval[0] else mp.mpf(0)
        constant = rounded(function(center), SINGLE)
        rows = []
        for x in nodes(interval, 80):
            t, value = x - center, function(x)
            # An odd function leaves its first piece's term 1 * x to the caller.
            base = constant or x
            # A function that levels off must round to its final value at the limit.
            stress = 8 if x > 0.9995 * limit and rounded(value, SINGLE) == 1 else 1
            rows.append((t, (value - base) / t, abs(stress * t / value)))
        terms, error = fit(rows, count - 1, SINGLE)
        centers.append(center)
        columns.append([constant, *terms])
        worst = max(worst, error)
    table = ", ".join(spell(list(row), SINGLE) for row in zip(*columns, strict=True))
    print(f"\n/// {formula} on [0, {limit}], within 2^{worst:.1f}.")
    print(f"inline constexpr Table k{name}Terms[] = {{{table}}};")
    print(f"inline constexpr Piecewise k{name} = {{.limit = {limit}, .slope = {slope:.9g},")
    print(f".binades = {binades}, .centers = {spell(centers, SINGLE)}, .terms = k{name}Terms}};")


HEADER = """\
// The polynomials of the inline math functions. Written by fit.py: do not edit.
//
// Each is a minimax fit, lowest power first. Errors are relative to the left
// side, with the coefficients as they stand and exact arithmetic.

#ifndef HEDDLE_TARGETS_CPU_MATH_COEFFICIENTS_H
#define HEDDLE_TARGETS_CPU_MATH_COEFFICIENTS_H

#include "Primitives.h"

namespace heddle::formulas {"""


def main() -> None:
    half_ln2, log_range, eighth_turn = (-0.347, 0.347), (-0.25, 0.5), (0, 0.8)
    print(HEADER)
    polynomial("Exp", "exp(x) = 1 + x + x^2 * P(x)", half_ln2, 5)
    polynomial("ExpF64", "exp(x) = 1 + x + x^2 * P(x)", half_ln2, 10, DOUBLE)
    polynomial("Exp2", "2^x = 1 + x * P(x)", (-0.5, 0.5), 6)
    polynomial("Exp2F64", "2^x = 1 + x * P(x)", (-0.5, 0.5), 11, DOUBLE)
    polynomial("Expm1", "expm1(x) = x + x^2 * P(x)", half_ln2, 6)
    polynomial("Expm1F64", "expm1(x) = x + x^2 * P(x)", half_ln2, 11, DOUBLE)
    polynomial("Sinh", "sinh(x) = x + x^3 * P(x^2)", (0, 0.347), 3)
    polynomial("Cosh", "cosh(x) = 1 + x^2 * P(x^2)", (0, 0.347), 3)
    polynomial("SinhF64", "sinh(x) = x + x^3 * P(x^2)", (0, 0.347), 5, DOUBLE)
    polynomial("CoshF64", "cosh(x) = 1 + x^2 * P(x^2)", (0, 0.347), 6, DOUBLE)
    polynomial("Log", "log1p(x) = x - x^2 / 2 + x^3 * P(x)", log_range, 9)
    polynomial("LogF64", "2 * atanh(x) = 2 * x + x^3 * P(x^2)", (0, 0.2), 7, DOUBLE)
    polynomial("PowLog", "log(1 + x, 2) = x * P(x)", log_range, 12, DOUBLE)
    polynomial("PowExp", "2^x = 1 + x * P(x)", (-0.5, 0.5), 6, DOUBLE)
    polynomial("Sin", "sin(x) = x + x^3 * P(x^2)", eighth_turn, 3)
    polynomial("Cos", "cos(x) = 1 + x^2 * P(x^2)", eighth_turn, 4)
    polynomial("SinF64", "sin(x) = x + x^3 * P(x^2)", eighth_turn, 6, DOUBLE)
    polynomial("CosF64", "cos(x) = 1 + x^2 * P(x^2)", eighth_turn, 7, DOUBLE)
    polynomial("Atan", "atan(x) = x + x^3 * P(x^2)", (0, 1), 8)
    piecewise("Erf", "erf(x)", 4.0, 2, 7)
    piecewise("Tanh", "tanh(x)", 9.25, 4, 8)
    piecewise("Erfcx", "exp(x^2) * erfc(x)", 10.125, 4, 8)
    print("\n} // namespace heddle::formulas\n\n#endif // HEDDLE_TARGETS_CPU_MATH_COEFFICIENTS_H")


if __name__ == "__main__":
    main()
