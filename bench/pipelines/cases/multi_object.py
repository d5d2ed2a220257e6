"""Multi-dSprites and Tetrominoes, which store each pixel as a string of one byte."""

from kit import check, example_for, save


def write():
    sprites, blocks = load()
    save("sprites", [example_for(sprites.feature_descriptions(5)) for _ in range(4)], "GZIP")
    save("blocks", [example_for(blocks.features) for _ in range(4)], "GZIP")


def load():
    import multi_dsprites
    import tetrominoes

    return multi_dsprites, tetrominoes


@check("exact")
def sprites(modules):
    return modules[0].dataset("sprites", "colored_on_colored").batch(2)


@check("exact")
def blocks(modules):
    return modules[1].dataset("blocks").batch(2)
