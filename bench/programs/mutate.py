"""Seeded mutations, to widen a corpus reproducibly."""

import random

INTERESTING = (b"\x00", b"\xff", b"\x7f", b"\x80", b"\xf7" * 8, b"\xff" * 4, b"\x00" * 4)


def widen(corpus: list[bytes], count: int, chance: random.Random) -> list[bytes]:
    """Return `count` inputs: the corpus, or a sample of it, and then mutations of its members."""
    inputs = chance.sample(corpus, min(count, len(corpus)))
    return inputs + [_mutated(corpus, chance) for _ in range(count - len(inputs))]


def _mutated(corpus: list[bytes], chance: random.Random) -> bytes:
    data = bytearray(chance.choice(corpus))
    for _ in range(chance.choice((1, 1, 2, 4, 8))):
        at, length = chance.randrange(len(data) + 1), chance.randint(1, 16)
        match chance.randrange(4):
            case 0:
                data[at : at + 1] = chance.randbytes(1)
            case 1:
                word = chance.choice(INTERESTING)
                data[at : at + len(word)] = word
            case 2:
                del data[at : at + length]
            case _:
                other = chance.choice(corpus)
                data[at:at] = other[chance.randrange(len(other) + 1) :][:length]
    return bytes(data)
