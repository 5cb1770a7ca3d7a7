"""The chapters as files: laying them out for a reader, and taking their labs out of them."""
