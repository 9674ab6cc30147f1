"""Lower bounds, their certificates, and exact solutions."""
