"""The Python that tests/, bench/ and conformance/ share."""
