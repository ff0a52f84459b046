"""Writes this folder's tables."""

import csv
import math
from pathlib import Path
from random import Random

rng = Random(1)


def write(name: str, header: str, rows: list) -> None:
    with open(Path(__file__).with_name(name), "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def poisson(mean: float) -> int:
    count = 0
    while (mean := mean - rng.expovariate(1)) > 0:
        count += 1
    return count


clinics, raters, visits = [rng.gauss(0, 0.5) for _ in range(10)], [rng.gauss(0, 0.5) for _ in range(12)], []
for subject in range(100):
    arm, clinic, effect = subject // 50, subject % 10, rng.gauss(0, 0.6)
    for month in range(4):
        eta, rater, weeks = clinics[clinic] + effect - 0.3 * arm * month, rng.randrange(12), rng.randint(2, 6)
        seizures = 0 if rng.random() < 0.25 else poisson(weeks * rng.gammavariate(4, math.exp(eta) / 4))
        cost = 0 if rng.random() < 0.3 + 0.2 * arm else round(rng.lognormvariate(5 + eta, 0.5))
        load = round(rng.lognormvariate(4.5 + eta, 0.4 + 0.3 * arm))
        latent = eta + raters[rater] + math.log(1 / rng.random() - 1)
        pain = ["none", "mild", "moderate", "severe"][sum(latent > cut for cut in [-1, 0, 1.5])]
        visits.append(
            [subject, clinic, rater, arm, month, weeks, seizures, cost, "<50" if load < 50 else load, pain]
        )
write("visits.csv", "id clinic rater arm month weeks seizures cost load pain", visits)

screens, patients = [], []
for subject in range(200):
    time, looks = rng.weibullvariate(3 + subject % 2, 1.5), [
        round(k + rng.uniform(-0.2, 0.2), 1) for k in range(1, 6)
    ]
    before, after = [look for look in looks if look < time], [look for look in looks if look >= time]
    screens.append([subject % 2, max(before, default=None), min(after, default=None)])
write("screens.csv", "arm last_negative first_positive", screens)

for tumour, effect in {"breast": 2.2, "colon": 2.1, "lung": 2.3, "ovary": 2.2, "skin": 3.3}.items():
    for _ in range(25):
        age, follow_up = rng.randint(40, 80), rng.uniform(18, 48)
        time = rng.lognormvariate(effect - 0.01 * (age - 60), 0.7)
        responded = rng.random() < (0.7 if tumour == "skin" else 0.2)
        patients.append([tumour, age, int(responded), round(min(time, follow_up), 1), int(time < follow_up)])
write("baskets.csv", "tumour age responded months dead", patients)
