"""The parts of WARC files, for the reader in `formats.warc` and for the writer."""
