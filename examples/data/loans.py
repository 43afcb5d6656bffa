"""Writes loans.csv: synthetic applications over two years, as a lender's system would export them."""

import csv
import datetime
import math
import pathlib
import random

ROWS = 3000
REGIONS = {"north": 0.0, "east": 0.3, "south": -0.2, "west": 0.0}
PURPOSES = {
    "to buy a used car": -0.2,
    "to repair the roof": -0.5,
    "to fit a new kitchen": -0.5,
    "to pay for a wedding": 0.0,
    "to pay off two cards": 0.6,
    "to cover late rent": 1.2,
    "to start a small shop": 0.5,
    "to pay school fees": -0.2,
}
OPENINGS = ["I need it", "We want it", "It is", "I would like it", "Needed soon,", "Needed next month,"]
ENDINGS = ["", " this year", " for my family", " if possible", " with my partner", " before the winter"]


def application(number: int, draw: random.Random) -> list[str]:
    applied = datetime.date(2024, 1, 1) + datetime.timedelta(days=number * 731 // ROWS)
    income = round(draw.lognormvariate(10.7, 0.4), -2)
    amount = round(draw.lognormvariate(8.8, 0.6), -1)
    rate = round(draw.uniform(5, 19), 1)
    region, purpose = draw.choice(list(REGIONS)), draw.choice(list(PURPOSES))
    is_income_stated = draw.random() > 0.12
    log_odds = -3.2 + 0.14 * (rate - 12) + 0.9 * math.log(amount / income / 0.15) + REGIONS[region] + PURPOSES[purpose]
    log_odds += 0 if is_income_stated else 1.2
    return [
        f"L{10001 + number}",
        applied.isoformat(),
        f"${amount:,.2f}",
        f"{rate}%",
        f"{income:.0f}" if is_income_stated else "N/A",
        region,
        f"{draw.choice(OPENINGS)} {purpose}{draw.choice(ENDINGS)}",
        "default" if draw.random() < 1 / (1 + math.exp(-log_odds)) else "paid",
    ]


with pathlib.Path(__file__).with_suffix(".csv").open("w", newline="") as file:
    writer, source = csv.writer(file, lineterminator="\n"), random.Random(1)
    writer.writerow(["loan_id", "applied", "amount", "rate", "income", "region", "purpose", "class"])
    writer.writerows(application(number, source) for number in range(ROWS))
