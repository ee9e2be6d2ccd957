"""Online convex optimization, with or without a constraint hidden from the learner."""

from certopt.online.adversaries import Sideways, Stretch
from certopt.online.audit import Inequality, audit
from certopt.online.constraints import Ellipsoid, Maximum, Relaxed, SoftPolytope
from certopt.online.domains import Ball, Box, ConvexSet, Domain
from certopt.online.environment import Environment
from certopt.online.functions import ConvexFunction, Function, Linear, Quadratic
from certopt.online.game import Interrupted, play
from certopt.online.informed import InformedOGD
from certopt.online.learners import OGD, FollowTheLeader
from certopt.online.models import QuadraticModel
from certopt.online.pessimist import PessimisticOGD
from certopt.online.polyak import PolyakSteps, polyak_margin
from certopt.online.primal_dual import PrimalDual
from certopt.online.probe_tuning import probe_settings
from certopt.online.probing import MPROGD
from certopt.online.regret import Regret, dynamic_regret, static_regret
from certopt.online.rogd import ROGD
from certopt.online.run import Run
from certopt.online.steps import ogd_step, path_length_step, regret_bound, rogd_step

__all__ = [
    "MPROGD",
    "OGD",
    "ROGD",
    "Ball",
    "Box",
    "ConvexFunction",
    "ConvexSet",
    "Domain",
    "Ellipsoid",
    "Environment",
    "FollowTheLeader",
    "Function",
    "Inequality",
    "InformedOGD",
    "Interrupted",
    "Linear",
    "Maximum",
    "PessimisticOGD",
    "PolyakSteps",
    "PrimalDual",
    "Quadratic",
    "QuadraticModel",
    "Regret",
    "Relaxed",
    "Run",
    "Sideways",
    "SoftPolytope",
    "Stretch",
    "audit",
    "dynamic_regret",
    "ogd_step",
    "path_length_step",
    "play",
    "polyak_margin",
    "probe_settings",
    "regret_bound",
    "rogd_step",
    "static_regret",
]
