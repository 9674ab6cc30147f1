"""What a person sees of a partition: its figures, and the page that shows them."""
