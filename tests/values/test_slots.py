from hypothesis import given, settings, strategies as st

from headrace.values.slots import Slots

INDICES = st.integers(0, 70) | st.integers(1000, 1100)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(INDICES, st.lists(st.tuples(st.integers(0, 99), INDICES), max_size=12))
def test_every_version_stays_like_a_copied_dict(size, changes):
    versions = [(Slots.of(range(size)), {index: index for index in range(size)})]
    for parent, index in changes:
        slots, model = versions[parent % len(versions)]
        versions.append((slots.with_item(index, -len(versions)), {**model, index: -len(versions)}))
    for slots, model in versions:
        for count in (0, 32, 33, 1024, 1200):
            assert slots.first(count) == [model.get(index) for index in range(count)]
        assert all(slots.get(index) == model.get(index) for index in [*model, 71, 2**31 - 1])
