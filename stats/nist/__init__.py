"""The 15 tests of NIST SP 800-22 rev. 1a, with the p-values of its reference code, sts-2.1.2."""

from fairdraw.stats.nist.battery import NistResult, fitted_sp800_22, sp800_22
from fairdraw.stats.nist.second_level import SecondLevel, second_level
from fairdraw.stats.nist.verdict import NistVerdict, overall_verdict, verdict_pvalues

__all__ = [
    "NistResult",
    "NistVerdict",
    "SecondLevel",
    "fitted_sp800_22",
    "overall_verdict",
    "second_level",
    "sp800_22",
    "verdict_pvalues",
]
