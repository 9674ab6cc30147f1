"""Files of orders and of scores."""
