import hashlib
import random
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from exports.releases.grouping import Groups, group_name
from exports.releases.stratification import Group, split

EIGHTY_TWENTY = {"validation": 0.2}
seeds = st.integers(0, 2**32 - 1)


@st.composite
def groups(draw, most=40):
    sizes = draw(st.lists(st.integers(1, 9), min_size=1, max_size=most))
    return [
        Group(f"g{number}", size, (draw(st.integers(0, size)), draw(st.integers(0, size))))
        for number, size in enumerate(sizes)
    ]


def crowd(count):
    """Mostly single records, with a common, a middling and a rare trait."""
    made = []
    for number in range(count):
        digest = hashlib.sha256(str(number).encode()).digest()
        size = 1 + (digest[0] < 30) + (digest[0] < 5) * 3
        traits = tuple(
            size * (byte < limit) for byte, limit in zip(digest[1:], (200, 90, 12), strict=False)
        )
        made.append(Group(f"g{number}", size, traits))
    return made


def on(side, made, sides):
    return [group for group in made if sides[group.key] == side]


@given(groups(most=9), seeds, st.sampled_from([0.1, 0.2, 0.5, 0.9]))
def test_a_side_is_as_near_to_its_share_as_the_groups_allow(made, seed, share):
    sizes = [group.size for group in made]
    wanted = int(sum(sizes) * share + 0.5)
    possible = [sum(some) for n in range(1, len(sizes)) for some in combinations(sizes, n)] or [0]
    got = sum(
        each.size for each in on("validation", made, split(made, {"validation": share}, seed))
    )
    assert got in possible
    assert abs(got - wanted) == min(abs(total - wanted) for total in possible)


@given(groups(), seeds, st.randoms(use_true_random=False))
def test_order_does_not_matter_and_no_side_is_needlessly_empty(made, seed, rng):
    shares = {"validation": 0.2, "test": 0.1}
    sides = split(made, shares, seed)
    assert split(rng.sample(made, len(made)), shares, seed) == sides
    assert sides.keys() == {group.key for group in made}
    assert len(set(sides.values())) == min(len(made), 3)


@given(groups(), seeds, st.data())
def test_pinned_groups_stay(made, seed, data):
    pins = st.sampled_from(["", "", "train", "validation", "test"])
    made = [group._replace(pinned=data.draw(pins)) for group in made]
    sides = split(made, EIGHTY_TWENTY, seed)
    assert all(sides[group.key] == group.pinned for group in made if group.pinned)


def test_each_trait_is_spread_to_within_a_record_and_seeds_differ():
    made, held_out = crowd(2000), []
    for seed in range(5):
        validation = on("validation", made, split(made, EIGHTY_TWENTY, seed))
        held_out.append({group.key for group in validation})
        assert sum(g.size for g in validation) == round(sum(g.size for g in made) / 5)
        for trait in range(3):
            fair = sum(group.traits[trait] for group in made) / 5
            assert abs(sum(group.traits[trait] for group in validation) - fair) <= 1
    assert all(0.1 < len(a & b) / len(a) < 0.3 for a, b in combinations(held_out, 2))


def test_a_lone_large_group_is_not_always_on_one_side():
    made = [Group("large", 10, ()), *(Group(f"g{n}", 1, ()) for n in range(90))]
    held_out = sum(split(made, EIGHTY_TWENTY, seed)["large"] == "validation" for seed in range(200))
    assert 20 < held_out < 60


def test_a_split_is_the_same_on_every_machine_and_in_every_version():
    """Published splits depend on these values. A change to them needs a new format version."""
    made = crowd(40)
    held_out = [group.key for group in on("validation", made, split(made, EIGHTY_TWENTY, 0))]
    assert held_out == ["g9", "g13", "g19", "g22", "g25", "g30", "g33"]
    assert group_name(["b", "a", "b"]) == "g" + hashlib.sha256(b"a\nb").hexdigest()[:23]


def test_links_join_records_through_each_other():
    for seed in range(30):
        rng = random.Random(seed)
        links = [{k: rng.choice(["", str(rng.randrange(25))]) for k in "abc"} for _ in range(30)]
        found, expected = Groups(), []
        for number, link in enumerate(links):
            found.add(**link)
            near = {n for n in range(number) for k in link if link[k] and links[n][k] == link[k]}
            joined = {number}.union(*(group for group in expected if group & near))
            expected = [group for group in expected if not group & near] + [joined]
        assert sorted(found.members()) == sorted(map(sorted, expected))
