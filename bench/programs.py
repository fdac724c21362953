"""The programs of programs.rb, for the Python workload runner's `--file`, which defines the names used here."""

import functools

if args.library == "jax.jit":
    jax.config.update("jax_enable_x64", True)


def cast(x, name):
    return x.to(getattr(xp, name)) if args.library.startswith("torch") else x.astype(name)


def doubles(seed, *shape):
    return cast(noise(seed, *shape), "float64")


@workload(gpu=[3001], cpu=[701])
def life(n):
    def advance(board):
        for _ in range(6):
            rows = board[:-2] + board[1:-1] + board[2:]
            block = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
            board = assign(board, INSIDE, cast((block == 3) | ((block == 4) & (board[INSIDE] == 1)), "int32"))
        return board

    advance, board = compiled(advance, donate=0), cast(noise(1, n, n) < 0.35, "int32")

    def step():
        nonlocal board
        board = advance(board)
        return [board]

    return step


@workload(gpu=[251, 100_003], cpu=[251, 5003])
def lookback_option(days, paths):
    def payoff(shocks):
        prices = 100.0 * xp.exp(xp.cumsum(shocks * 0.04 + 0.0001, 0))
        return [xp.amax(prices, axis=0) - prices[-1]]

    return stateless(payoff, doubles(1, days, paths) - 0.5)


@workload(gpu=[200_003, 257], cpu=[10_007, 97])
def nearest_city(places, cities):
    def distance(latitude, longitude, city_latitude, city_longitude):
        across = xp.cos(latitude) * xp.cos(city_latitude) * xp.sin((longitude - city_longitude) * 0.5) ** 2
        chord = xp.sin((latitude - city_latitude) * 0.5) ** 2 + across
        return [12_742.0 * xp.arcsin(xp.sqrt(xp.amin(chord, axis=1)))]

    return stateless(distance, doubles(1, places, 1), doubles(2, places, 1), doubles(3, cities), doubles(4, cities))


@workload(gpu=[3001, 4003], cpu=[701, 1003])
def edges(height, width):
    def detect(image):
        red, green, blue = (cast(image[:, :, channel], "int32") for channel in range(3))
        grey = (red * 77 + green * 150 + blue * 29) >> 8
        strength = abs(grey[1:-1, 2:] - grey[1:-1, :-2]) + abs(grey[2:, 1:-1] - grey[:-2, 1:-1])
        return [cast(xp.clip(strength, 0, 255) * cast(strength > 40, "int32"), "uint8")]

    return stateless(detect, cast(noise(1, height, width, 3) * 255, "uint8"))


@workload(gpu=[1_000_003, 7], cpu=[100_003, 7])
def page_rank(pages, links):
    # XLA would fuse several turns into one exponentially long gather, so each is compiled by itself.
    @compiled
    def turn(rank, sources):
        return 0.15 + rank[sources].reshape(pages, links).sum(axis=1) * (0.85 / links)

    start, sources = doubles(2, pages), cast(doubles(1, pages * links) * (pages - 1), "int64")
    return lambda: [functools.reduce(turn, [sources] * 5, start)]


@workload(gpu=[300_007, 67], cpu=[20_011, 67])
def standardise(rows, columns):
    def scores(table):
        present = cast(table > 0.1, "float64")
        count = present.sum(axis=0)
        centred = (table - (table * present).sum(axis=0) / count) * present
        return [xp.clip(centred / xp.sqrt((centred * centred).sum(axis=0) / count), -1.5, 1.5)]

    return stateless(scores, doubles(1, rows, columns))
