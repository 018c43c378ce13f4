"""Making requests: `native` fills in what Triton is given, and `kinds` receives the responses."""
