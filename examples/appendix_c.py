"""The case of Appendix C of "Evaluating AI Group Fairness: a Fuzzy Logic Perspective".

The paper's ratings are not in its text, so ratings.csv holds synthetic ones, scattered around
0.8 (1 - prule) + 0.7 cv. That the model comes near the paper's 19% follows from this choice, and
confirms nothing. Run: python appendix_c.py
"""

from pathlib import Path

import numpy as np

import bl_verify

HERE = Path(__file__).parent
DEFINITIONS = HERE / "business_necessity.bl"


def applicants():
    """5% are in the group. 0.77% of them are hired and 1% of the rest: prule 77%, cv near 0%."""
    rows = [77, 10_000 - 77, 1_900, 190_000 - 1_900]
    return {
        "group": np.repeat(["protected", "protected", "others", "others"], rows),
        "hired": np.repeat([1, 0, 1, 0], rows),
    }


def main():
    # Steps A to C: stakeholders rate example cases, and a model learns their measure.
    beliefs = bl_verify.fit_beliefs(HERE / "ratings.csv")
    print(f"error on held-out ratings: {beliefs.to_dict()['held_out_error']:.2f}")

    # Step D: they want a kernel of truth to survive. The appendix then picks Godel logic, and
    # Section 3.4 picks Product; the second question tells the two apart.
    for weakest_link in (True, False):
        choice = bl_verify.choose_logic(vanishes=False, weakest_link=weakest_link)
        print(f"as true as its weakest part: {weakest_link} -> {choice.logic}")

    runs = {
        "the paper's e = 19%": {
            "definition": f"{DEFINITIONS}:with_given_discrimination",
            "set": {"B": 0.1, "Rated": 0.19},
        },
        "the model's e": {
            "definition": f"{DEFINITIONS}:business_necessity",
            "set": {"B": 0.1},
            "beliefs": beliefs,
        },
        "the same, with no clause for business necessity": {"beliefs": beliefs},
    }
    table = applicants()
    for title, options in runs.items():
        result = bl_verify.audit(
            table, group="group", prediction="hired", membership="share", **options
        )
        group = result.groups["protected"]
        print(f"\n{title}")
        for logic, fair in group["fair"].items():
            e, bias = group["discrimination"][logic], group["bias"][logic]
            print(f"  {logic:<12} e = {e:.2f}  bias = {bias:.2f}  fair = {fair:g}")


if __name__ == "__main__":
    main()
