"""Compare rettoken with AddressSanitizer on tests that were written for other projects."""
