import gzip

import pytest

from storage.files.sources import read_sources


@pytest.fixture(params=[bytes, gzip.compress], ids=["plain", "gzip"])
def read(request, tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(request.param(data))
        return list(read_sources([tmp_path / name]))

    return read
