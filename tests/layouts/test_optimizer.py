"""The layout optimizer on random kernels, and its two searches against brute force."""

import random
from itertools import combinations, product
from math import prod

import pytest
from layouts.random_kernels import random_kernel

import ttxform
from ttxform.dialects import tt, ttg
from ttxform.interp import Baseline, Verdict
from ttxform.ir.walk import enclosing, find_all
from ttxform.syntax.verify import verify
from ttxform.transforms.layouts.build import build_problem
from ttxform.transforms.layouts.exact import candidates_of, solve_exactly
from ttxform.transforms.layouts.mincut import Choices
from ttxform.transforms.layouts.problem import cost, values_at
from ttxform.transforms.layouts.reasons import Cause, conversion_reasons
from ttxform.transforms.layouts.solve import independent_parts, solve

REMOVE = "tritongpu-remove-layout-conversions"


def coalesced(seed, size):
    module = ttxform.parse(random_kernel(seed, size))
    ttxform.run_passes(module, "convert-triton-to-tritongpu{target=cuda:90},tritongpu-coalesce")
    return module


def problem_of(module):
    return build_problem(find_all(module, tt.FuncOp)[0])


def total(problem, answer):
    nodes = [node for node in problem.nodes if not node.free]
    return cost(nodes, values_at(nodes), answer)


@pytest.mark.parametrize("name", [REMOVE, "ttx-assign-layouts"])
@pytest.mark.parametrize("seed", range(6))
def test_meaning_is_kept(seed, name):
    module = coalesced(seed, 20)
    baseline = Baseline(module, None)
    ttxform.run_passes(module, name)
    verify(module)
    assert baseline.compare(module).verdict is Verdict.SAME


@pytest.mark.parametrize("seed", range(8))
def test_never_worse_than_the_input(seed):
    module = coalesced(seed, 25)
    for _ in range(2):
        problem = problem_of(module)
        assert total(problem, solve(problem)) <= total(problem, problem.given())
        ttxform.run_passes(module, REMOVE)


def test_exact_search_matches_brute_force():
    compared = 0
    for seed in range(50):
        module = coalesced(seed, 7)
        ttxform.run_passes(module, REMOVE)
        problem = problem_of(module)
        answer = problem.given()
        for nodes in independent_parts(problem):
            if (candidates := candidates_of(nodes, answer)) is None:
                continue
            options = [
                [
                    some
                    for count in (1, 2, 3)[: 3 if node.copyable else 1]
                    for some in combinations(made, count)
                ]
                for node, made in candidates.items()
            ]
            if not 1 < prod(map(len, options)) < 1000:
                continue
            values = values_at(nodes)
            least = min(cost(nodes, values, answer | dict(zip(nodes, pick))) for pick in product(*options))
            # Start from a poor answer that has the same candidates.
            found = answer | {
                node: tuple(made) if node.copyable else answer[node] for node, made in candidates.items()
            }
            assert solve_exactly(nodes, found, 10**6)
            assert cost(nodes, values, found) == least
            compared += 1
    assert compared >= 10


@pytest.mark.parametrize("seed", range(40))
def test_minimum_cut_matches_brute_force(seed):
    rng = random.Random(seed)
    gains = [rng.randint(-9, 9) for _ in range(8)]
    charges = [(*rng.sample(range(8), 2), rng.choice([1, 2, 5, 100])) for _ in range(12)]
    choices = Choices()
    for gain in gains:
        choices.add(gain)
    for charge in charges:
        choices.charge(*charge)

    def worth(chosen):
        due = sum(price for choice, unless, price in charges if choice in chosen and unless not in chosen)
        return sum(gains[choice] for choice in chosen) - due

    smallest_first = (set(some) for count in range(9) for some in combinations(range(8), count))
    assert choices.best() == max(smallest_first, key=worth)


@pytest.mark.parametrize("seed", range(3))
def test_every_conversion_has_a_reason(seed):
    module = coalesced(seed, 25)
    assert any(reason.cause is Cause.AVOIDABLE for reason in conversion_reasons(module))
    ttxform.run_passes(module, REMOVE)
    text = ttxform.to_text(module)
    assert [reason.conversion for reason in conversion_reasons(module)] == find_all(
        module, ttg.ConvertLayoutOp
    )
    assert ttxform.to_text(module) == text


@pytest.mark.parametrize(
    ("file", "function", "cause", "ends"),
    [
        ("global-choices", "shared_by_three", Cause.FIXED_ENDS, ("tt.load", "tt.store")),
        ("global-choices", "leaves_loop", Cause.FIXED_ENDS, ("tt.load", "tt.store")),
        ("recomputation", "volatile_load", Cause.NOT_COPYABLE, ("tt.load", "tt.atomic_rmw")),
        ("recomputation", "float_scan", Cause.NOT_COPYABLE, ("tt.scan", "tt.store")),
        ("recomputation", "dear_arithmetic", Cause.CHEAPER, ("tt.store", "tt.store")),
        ("dot-operands", "fma_dot", Cause.NO_LAYOUT_FITS, ("arith.truncf", "tt.dot")),
    ],
)
def test_reasons_name_both_ends(request, file, function, cause, ends):
    module = ttxform.parse(request.config.rootpath / f"tests/filecheck/layout-optimizer/{file}.mlir")
    ttxform.run_passes(module, REMOVE)
    [reason] = [
        one for one in conversion_reasons(module) if enclosing(one.conversion, tt.FuncOp).sym_name == function
    ]
    assert (reason.cause, reason.source_op.name, reason.result_op.name) == (cause, *ends)
