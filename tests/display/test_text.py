from entcoder.display.text import columns


def test_columns_line_up_after_wide_characters_and_accents():
    rows = [("한", "1"), ("e\u0301", "2"), ("abc", "3")]
    assert columns(rows, "<<") == ["한   1", "e\u0301    2", "abc  3"]
