"""Running afl-fuzz on a program, and measuring it."""
