"""Text in, text out: splitting, guards, retries and long jobs, for every kind of model."""
