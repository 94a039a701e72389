"""How much better a fit is than what unrelated sets give.

The contest takes clutter to be scattered evenly around each point. The evidence that is reported
also holds against clutter that lies as the set's own points do.
"""

from copy import copy

import numpy as np

from .. import _core
from .._input.convert import Reals
from .fit import Fit, Fitter
from .layout import Layout
from .noise import peak, whiteners

# A fit that matches these shares of the smaller and the larger set is right on a lattice too.
_WHOLE, _MUCH = 0.9, 0.2
_PRICE = 1  # in evidence, of having chosen the share of matches, the noise or the height of a bend


def clutter(fit: Fit, fitter: Fitter, layout: Layout) -> Reals:
    """The density of unrelated points at each of the cloud's that the fit comes near."""
    cloud = layout.cloud
    rows = np.unique(cloud.nearest(fit.places(fitter.template), _core.FIT_CANDIDATES)[0])
    whiten = np.linalg.inv(fit.pose.linear) @ fitter.whiteners.mean(0) @ whiteners(fit.blur)
    density = cloud.density.copy()
    density[rows] = layout.density(whiten, rows)
    if fit.found < _WHOLE or fitter.most < _MUCH * len(cloud):
        noise = abs(np.linalg.det(whiten)) ** (-1 / cloud.dimensions)
        density = np.maximum(density, layout.on_lattice(noise) * peak(whiten))
    return density


def evidence(fit: Fit, fitter: Fitter, layout: Layout) -> float:
    """The logarithm of how much likelier the points are under the fit than unrelated."""
    judged, even = copy(fit), copy(fit)
    fitter.step(even)
    fitter.step(judged, clutter(fit, fitter, layout))
    # Laying the template in a thin set's curve or surface earns nothing, and so costs nothing.
    refund = judged.price * (1 - layout.dimensions / layout.cloud.dimensions)
    guessed = not fitter.template.learned
    return min(judged.evidence + refund, even.evidence) - _PRICE * (
        1 + guessed + (guessed and len(fit.bend) > 0)
    )
