"""Generated particle structures. Each function returns positions (n, 3) and radii (n,)."""

import numpy as np


def gas(count):
    """A cube of random particles, one to a unit of volume, with continuous radii."""
    random = np.random.default_rng(1)
    return random.uniform(0, count ** (1 / 3), (count, 3)), random.uniform(0.3, 0.7, count)


def foam(count):
    """A gyroid's walls, with log-normal radii."""
    random = np.random.default_rng(2)
    side = (3 * count) ** (1 / 3)
    points = random.uniform(0, side, (4 * count + 100, 3))
    phases = points * (6 * np.pi / side)
    walls = np.abs((np.sin(phases) * np.cos(np.roll(phases, 1, axis=1))).sum(axis=1)) < 0.5
    return points[walls][:count], random.lognormal(np.log(0.5), 0.3, count)


def crystal(count):
    """A ball of rock salt: a perfect lattice, with two radii."""
    reach = int((count / 4) ** (1 / 3)) + 2
    sites = np.mgrid[-reach:reach, -reach:reach, -reach:reach].reshape(3, -1).T
    sites = sites[np.argsort((sites**2).sum(axis=1), kind="stable")[:count]]
    return sites.astype(float), np.where(sites.sum(axis=1) % 2, 0.35, 0.62)


def terrain(count):
    """A scan of hills: one layer of points, nearly all in view."""
    random = np.random.default_rng(3)
    side = count**0.5
    x, y = random.uniform(0, side, (2, count))
    z = side / 12 * np.sin(x * 14 / side) * np.cos(y * 11 / side)
    return np.c_[x, y, z], random.uniform(0.6, 1.2, count)
