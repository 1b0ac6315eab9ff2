from exports.releases.options import Options
from exports.releases.splits import Member, make_splits
from exports.releases.stratification import Group, split

MEMBERS = [Member(str(n), str(n // 2), (1, n % 3 // 2)) for n in range(100)]


def sides(splits, side):
    return [{id for id, each in found.items() if each == side} for found in splits.values()]


def test_every_seed_has_the_same_test_side_and_its_own_validation():
    splits = make_splits(MEMBERS, [], Options(test=0.2), {})
    tests, validations = sides(splits, "test"), sides(splits, "validation")
    assert tests == [tests[0]] * 3 and len(tests[0]) == 20
    assert [len(each) for each in validations] == [20] * 3
    assert len(set(map(frozenset, validations))) == 3
    assert sides(make_splits(MEMBERS, [], Options(seeds=(7,), test=0.2), {}), "test") == tests[:1]
    assert make_splits(MEMBERS, [], Options(test=0.2), splits) == splits


def test_kept_sides_that_differ_by_seed_give_the_first_seeds_test_side():
    members = [each._replace(group=each.id) for each in MEMBERS]
    groups = [Group(each.id, 1, each.traits) for each in members]
    earlier = {f"seed-{n}": split(groups, {"validation": 0.2, "test": 0.2}, n) for n in (1, 2)}
    splits = make_splits(members, [], Options(seeds=(1, 2), test=0.2), earlier)
    assert splits["seed-1"] == earlier["seed-1"]
    assert sides(splits, "test") == sides(earlier, "test")[:1] * 2
