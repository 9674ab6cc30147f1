"""The knapsack over extreme sets, which is within twice the optimum."""
