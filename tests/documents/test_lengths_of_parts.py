from itertools import islice

import pytest

from restyle.documents.lengths import divide


@pytest.mark.parametrize("max_words", range(1, 10))
def test_dividing_ends_for_any_limit(max_words):
    text = "well, the soup was cold; the bread, however, was fresh and the staff were kind, mostly"
    parts = [text[start:end] for start, end in islice(divide(text, (0, len(text)), max_words), 99)]
    assert "".join(parts) == text and all(0 < len(part.split()) <= max_words for part in parts)
