import pytest

from entcoder.display.plots.canvas import figure


def test_a_failed_drawing_leaves_the_old_picture(tmp_path):
    (picture := tmp_path / "old.svg").write_text("old")
    with pytest.raises(ValueError, match="nope"), figure(str(picture), 1, 1) as drawing:
        drawing.text(0, 0, r"$\nope$", parse_math=True)  # fails only as it is written
    assert (list(tmp_path.iterdir()), picture.read_text()) == ([picture], "old")
