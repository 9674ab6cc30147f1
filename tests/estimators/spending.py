"""The synthetic table instances/records/spending.csv. No real person is in it.

python -m tests.estimators.spending > instances/records/spending.csv
"""

import numpy as np

CATEGORIES = "groceries", "dining", "travel", "home", "games"
# Three habits: the typical monthly spending by category, and the chance of paying by phone.
MEANS = np.array([[160, 150, 40, 30, 70], [480, 90, 70, 210, 35], [260, 240, 330, 90, 25]])
BY_PHONE = 0.8, 0.2, 0.45
# The chance of each habit in each household.
HOUSEHOLDS = {
    "student": [0.85, 0.05, 0.1],
    "family": [0.05, 0.7, 0.25],
    "single": [0.35, 0.15, 0.5],
    "retired": [0.05, 0.5, 0.45],
}


def spending_table(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    lines = [",".join(["customer_id", "household", *CATEGORIES, "pays_by"])]
    for row in range(rows):
        household = rng.choice(list(HOUSEHOLDS))
        habit = rng.choice(3, p=HOUSEHOLDS[household])
        amounts = [f"{x:.2f}" for x in MEANS[habit] * rng.lognormal(0, 0.3, len(CATEGORIES))]
        if rng.random() < 0.03:
            amounts[rng.integers(len(amounts))] = ""
        pays_by = "phone" if rng.random() < BY_PHONE[habit] else "card"
        lines.append(",".join([f"C{row + 1:03}", household, *amounts, pays_by]))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(spending_table(), end="")
