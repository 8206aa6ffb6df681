"""The release's number, which pyproject.toml gives too."""

VERSION = "0.2.0"
