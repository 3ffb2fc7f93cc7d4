import pytest

from entcoder import EntcoderError
from entcoder.comparison import Codec, trial


def test_a_codec_that_loses_data_is_reported():
    with pytest.raises(EntcoderError, match="lossy did not restore"):
        trial("lossy", Codec(bytes.lower, bytes), b"Text")
