"""Writes loans.csv: a thousand invented loans, for the demo and the manual. No row describes a real person.

    python examples/make_loans.py

It draws only `random.random()`, whose stream Python keeps the same in every version.
"""

import csv
import math
import random
from pathlib import Path
from statistics import NormalDist

ROWS = 1000


def normal(rng, mean, deviation):
    return NormalDist(mean, deviation).inv_cdf(rng.random())


def pick(rng, shares):
    point = rng.random()
    for level, share in shares.items():
        point -= share
        if point < 0:
            return level
    return level


def applicant(rng):
    age = round(min(21 + abs(normal(rng, 12, 15)), 75))
    income = round(math.exp(normal(rng, 10.6 + (age - 38) / 150, 0.4)), -2)
    return {
        "Age": age,
        "Income": int(income),
        "Amount": int(round(math.exp(normal(rng, 9, 0.6)), -2)),
        "CreditScore": round(min(normal(rng, 670 + (age - 38) / 2, 65), 850)),
        "LatePayments": pick(rng, {0: 0.55, 1: 0.22, 2: 0.12, 3: 0.07, 4: 0.04}),
        "Home": pick(rng, {"rent": 0.42, "mortgage": 0.38, "own": 0.2}),
        "Purpose": pick(rng, {"car": 0.3, "home": 0.2, "education": 0.12, "debt": 0.24, "business": 0.14}),
    }


def chance_of_default(loan):
    if loan["CreditScore"] <= 620:
        if loan["Income"] <= 45000:
            return 0.88
        return 0.7 if loan["Purpose"] in ("debt", "business") else 0.12
    if loan["LatePayments"] >= 2:
        return 0.72 if loan["Home"] == "rent" else 0.15
    return 0.04


def loans():
    rng = random.Random(1)
    for number in range(1, ROWS + 1):
        loan = applicant(rng)
        loan["Status"] = "default" if rng.random() < chance_of_default(loan) else "repaid"
        for column, share_missing in (("Income", 0.05), ("Home", 0.02)):
            if rng.random() < share_missing:
                loan[column] = ""
        yield {"id": f"L{number:04}"} | loan


def main():
    rows = list(loans())
    with Path(__file__).with_name("loans.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
