import pytest

from orchestrator.core.units import format_duration, format_size, parse_duration, parse_size


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("1.5 H", 5400), ("250ms", 0.25), ("2d", 172800)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "30", "0s", "-1s", "1h30", "1,5h", "soon", "99999d"])
def test_a_duration_needs_a_unit_and_sense(text):
    with pytest.raises(ValueError, match="with a unit"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "size"), [("16G", 16 << 30), ("512 MiB", 512 << 20), ("1.5gb", 3 << 29), ("2Gi", 2 << 30)]
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["16", "0G", "G", "1,5G"])
def test_a_size_needs_a_unit_and_sense(text):
    with pytest.raises(ValueError, match="with a unit"):
        parse_size(text)


def test_formats():
    assert [format_duration(value) for value in (0.04, 59.6, 3725)] == ["0.0s", "1m00s", "1h02m"]
    assert [format_size(value) for value in (10, 1536, 16 << 30)] == ["10 B", "1.5 KiB", "16 GiB"]
