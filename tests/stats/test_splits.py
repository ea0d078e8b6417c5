from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labcoder.stats.splits import choose_hold_out, choose_validation, link_units, stratified_sample

seeds = st.integers(0, 10_000)


@given(st.lists(st.sampled_from("abcd"), max_size=60), st.integers(1, 8), seeds)
def test_a_sample_takes_the_same_number_from_each_stratum_that_has_enough(names, each, seed):
    drawn = stratified_sample(dict(enumerate(names)), each, seed)
    assert len(set(drawn)) == len(drawn)
    assert Counter(names[d] for d in drawn) == {k: min(n, each) for k, n in Counter(names).items()}
    assert {names[d] for d in drawn[: len(set(names))]} == set(names)


@given(seeds)
def test_the_hold_out_takes_twelve_percent_of_each_stratum(seed):
    strata = {(n,): (str(n % 4),) for n in range(100)}
    held = choose_hold_out(strata, seed, at_least_one=True)
    assert Counter(strata[unit] for unit in held) == {(str(n),): 3 for n in range(4)}


@given(seeds)
def test_a_small_hold_out_has_every_lab_and_both_semesters(seed):
    strata = {(n,): (f"semester {n % 2}", f"lab {n % 5}") for n in range(50)}
    held = [strata[unit] for unit in choose_hold_out(strata, seed, at_least_one=True)]
    assert len({lab for _, lab in held}) == 5
    assert Counter(semester for semester, _ in held) == {"semester 0": 3, "semester 1": 3}


@given(seeds)
def test_shares_are_of_documents_even_where_one_unit_chains_most_of_them(seed):
    units = [tuple(range(201)), *((n, n + 1, n + 2) for n in range(201, 300, 3))]
    assert sum(map(len, choose_hold_out(dict.fromkeys(units, ()), seed, True))) == 36
    assert len(choose_validation(units, np.random.default_rng(seed))) in range(80, 84)


def test_a_hold_out_grows_by_its_share_when_documents_come_one_at_a_time():
    joined = sum(len(choose_hold_out({(1,): ()}, seed, at_least_one=True)) for seed in range(500))
    assert 40 < joined < 80


def test_validation_has_the_published_share():
    assert len(choose_validation([(n,) for n in range(184)], np.random.default_rng(0))) == 50


def test_documents_are_linked_through_one_another():
    ties = {1: ["team a", "x"], 2: ["team b", "y"], 3: ["z"], 4: ["team b", "x"]}
    assert sorted(link_units(ties)) == [(1, 2, 4), (3,)]
